#include "replay.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "abi.hpp"
#include "call_tracker.hpp"
#include "engine/sources/perf/perf_source.hpp"
#include "engine/tracepoints/tracepoints.hpp"
#include "frontend/workflows/reading.hpp"
#include "summary.hpp"

namespace perfhost::trace {
namespace {

using tracepoints::Field;

// What the samples of one event mean, and where their fields are.
struct Source {
  enum class Role : std::uint8_t { none, any_entry, own_entry, exit, path, other };

  Role role = Role::none;
  const tracepoints::Tracepoint* tracepoint = nullptr;
  const Field* number = nullptr;
  const Field* value = nullptr;                                  // Arguments, a result or a path.
  std::vector<std::pair<const Field*, const Field*>> arguments;  // Each with its text, if any.
};

Source source_of(const tracepoints::Tracepoint* tracepoint) {
  using Role = Source::Role;
  if (tracepoint == nullptr) return {};
  const auto name = tracepoint->name();
  const auto with = [&](Role role, const Field* number, std::string_view value) {
    const auto* field = tracepoint->find(value);
    return number != nullptr && field != nullptr ? Source{role, tracepoint, number, field}
                                                 : Source{Role::other, tracepoint};
  };
  if (name.starts_with("vfs_getname")) {
    return with(Role::path, tracepoint->find("pathname"), "pathname");
  }
  if (tracepoint->system() == "raw_syscalls") {
    return name == "sys_enter" ? with(Role::any_entry, tracepoint->find("id"), "args")
                               : with(Role::exit, tracepoint->find("id"), "ret");
  }
  const auto* number = tracepoint->find("__syscall_nr");
  if (number == nullptr || !name.starts_with("sys_enter_")) return with(Role::exit, number, "ret");
  Source source{Role::own_entry, tracepoint, number};
  for (const auto& field : tracepoint->own_fields()) {
    if (&field == number || field.type().starts_with("__data_loc")) continue;
    source.arguments.emplace_back(&field, tracepoint->find(fmt::format("__{}_val", field.name())));
  }
  return source;
}

// The kernel ends a path with dots where its copy is full. That is 63 bytes unless it was built
// otherwise.
void set_path(std::string_view copy, Argument& argument) {
  constexpr std::size_t shortest_full_copy = 16;
  argument.is_cut = copy.size() >= shortest_full_copy && copy.ends_with("...");
  argument.text = copy.substr(0, copy.size() - (argument.is_cut ? 3 : 0));
}

// The upper half of a register means nothing to a 32-bit call.
void narrow(const CallType& type, std::span<Argument> arguments) {
  for (std::size_t index = 0; index < type.parameters.size(); ++index) {
    auto& value = arguments[index].value;
    value = type.parameters[index].kind == Kind::long_integer
                ? static_cast<std::uint64_t>(static_cast<std::int32_t>(value))
                : static_cast<std::uint32_t>(value);
  }
}

// A thread that was not followed, or a call that was not recorded, may have closed any descriptor.
bool shows_every_close(query::Recording& recording) {
  for (std::uint32_t event = 0; event < recording.events().size(); ++event) {
    if (source_of(recording.tracepoint(event)).role == Source::Role::any_entry) {
      return recording.events()[event].attributes.inherit != 0;
    }
  }
  return false;
}

class Replay {
 public:
  Replay(query::Recording& recording, CallTable& table, View view)
      : recording_(recording),
        table_(table),
        view_(std::move(view)),
        printer_(recording, view_.style, view_.file),
        tracker_(std::move(view_.descriptors), [this](const Call& call) { show(call); }) {
    for (std::uint32_t event = 0; event < recording.events().size(); ++event) {
      const auto* tracepoint = recording.tracepoint(event);
      sources_.push_back(event < view_.named_events ? Source{Source::Role::other, tracepoint}
                                                    : source_of(tracepoint));
    }
    // Each call's own exit event would report it a second time.
    const auto is_raw_exit = [](const Source& each) {
      return each.role == Source::Role::exit && each.tracepoint->system() == "raw_syscalls";
    };
    const bool has_raw_exit = std::ranges::any_of(sources_, is_raw_exit);
    for (auto& source : sources_) {
      if (source.role == Source::Role::exit && has_raw_exit && !is_raw_exit(source)) source = {};
    }
    if (std::ranges::count(sources_, nullptr, &Source::tracepoint) == std::ssize(sources_)) {
      throw Error(
          recording.name() +
          (recording.events().front().attributes.type == PERF_TYPE_TRACEPOINT
               ? " lacks the formats of its tracepoints: it may have been cut short"
               : " has no system calls or tracepoints: make one with 'perfhost trace record'"));
    }
  }

  void run() {
    for (const model::Batch* batch = nullptr;
         !is_full() && (batch = recording_.next()) != nullptr;) {
      auto other = batch->others.begin();
      for (std::uint32_t row = 0; row <= batch->count; ++row) {
        for (; other != batch->others.end() && other->next_row == row; ++other) {
          if (const auto& record = other->record) play(*record);
        }
        if (row < batch->count) play(*batch, row);
      }
      printer_.flush();
    }
    tracker_.reset();
    if (view_.with_summary) {
      printer_.print_text(summary_.text(recording_.catalog(), view_.with_error_counts));
    }
    printer_.flush();
  }

 private:
  bool is_full() const { return lines_ >= view_.most_lines; }

  void play(kernel::Record record) {
    abis_.follow(record);
    if (record.type() == PERF_RECORD_FORK || record.type() == PERF_RECORD_EXIT) {
      const auto task = kernel::TaskRecord::parse(record);
      record.type() == PERF_RECORD_FORK ? tracker_.start_process(task.pid, task.parent_pid)
                                        : tracker_.end_thread(task.pid, task.tid);
    } else if (record.type() == PERF_RECORD_LOST &&
               (record.misc() & perfdata::lost_no_samples) == 0) {
      tracker_.reset();
      if (!view_.with_lines || is_full()) return;
      printer_.print_text(fmt::format("LOST {} events!\n", kernel::lost_count(record)));
    }
  }

  void play(const model::Batch& batch, std::uint32_t row) {
    const auto& source = sources_.at(batch.event[row]);
    const auto& thread = recording_.catalog().threads[batch.thread[row]];
    if (source.tracepoint == nullptr || batch.details.empty() ||
        view_.hidden_pids.contains(thread.pid)) {
      return;
    }
    if (view_.parent) tracker_.start_process(thread.pid, *view_.parent);
    view_.parent.reset();
    const Moment moment{thread.pid, thread.tid, batch.time[row], batch.thread[row],
                        batch.stack[row]};
    const auto payload = perfhost::view(batch.details.payload[row]);
    printer_.note_time(moment.time);
    if (source.role == Source::Role::other) return show_event(moment, *source.tracepoint, payload);
    if (source.role == Source::Role::path) {
      return tracker_.add_path(moment.tid, source.value->value_in(payload).bytes);
    }
    if (!source.tracepoint->is_whole(payload)) return;
    const auto number = static_cast<std::int64_t>(source.number->value_in(payload).integer);
    if (source.role == Source::Role::exit) {
      const Abi abi = tracker_.pending_abi(moment.tid, number).value_or(abis_.of(moment.pid));
      // The kernel also gives -1 to the exit of a sigreturn, so only the entry can tell.
      return tracker_.leave(moment, number != -1 ? &table_.find(abi, number) : nullptr,
                            static_cast<std::int64_t>(source.value->value_in(payload).integer));
    }
    // A call's own tracepoint sees the native ABI alone.
    const Abi abi = source.role == Source::Role::own_entry
                        ? Abi::native
                        : sampled_abi(batch, row).value_or(abis_.of(moment.pid));
    const auto& type = table_.find(abi, number);
    auto arguments = arguments_in(source, payload);
    if (abi == Abi::compat) narrow(type, arguments);
    tracker_.enter(moment, type, arguments, batch.event[row]);
  }

  std::optional<Abi> sampled_abi(const model::Batch& batch, std::uint32_t row) const {
    const std::uint64_t mask = recording_.events()[batch.event[row]].attributes.sample_regs_user;
    if (mask == 0 || batch.details.record[row] == nullptr) return std::nullopt;
    const auto& reader = *sources::reader_of(recording_.source());
    const auto& layout = reader.events().layout(batch.event[row]);
    return abi_of_entry(
        layout.tail({batch.details.record[row], reader.metadata().order}).user_registers, mask);
  }

  static std::array<Argument, 6> arguments_in(const Source& source, std::string_view payload) {
    std::array<Argument, 6> arguments;
    const auto array =
        source.value != nullptr ? source.value->value_in(payload) : tracepoints::Value();
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      if (source.value != nullptr) arguments[index].value = source.value->element(array, index);
      if (index >= source.arguments.size()) continue;
      const auto [field, text] = source.arguments[index];
      arguments[index].value = field->value_in(payload).integer;
      // Without even its NUL, the kernel could not read it.
      if (text != nullptr && !text->bytes_in(payload).value_or("").empty()) {
        set_path(text->value_in(payload).bytes, arguments[index]);
      }
    }
    return arguments;
  }

  void show(const Call& call) {
    if (is_full() || !view_.selection.has(*call.type)) return;
    if (view_.with_summary) summary_.add(call);
    const double milliseconds = static_cast<double>(call.duration.value_or(0)) / 1e6;
    if (!view_.with_lines || (view_.only_failures && call.error() == 0) ||
        milliseconds < view_.least_milliseconds) {
      return;
    }
    printer_.print(call);
    ++lines_;
  }

  void show_event(const Moment& moment, const tracepoints::Tracepoint& tracepoint,
                  std::string_view payload) {
    if (is_full() || !view_.with_lines) return;
    printer_.print_event(moment, fmt::format("{}:{}", tracepoint.system(), tracepoint.name()),
                         recording_.tracepoints().text(tracepoint, payload));
    ++lines_;
  }

  query::Recording& recording_;
  CallTable& table_;
  View view_;
  CallPrinter printer_;
  CallTracker tracker_;
  ProcessAbis abis_;
  Summary summary_;
  std::vector<Source> sources_;  // By event.
  std::uint64_t lines_ = 0;
};

}  // namespace

void replay(const Host& host, perfdata::Input input, CallTable& table, View view) {
  auto recording =
      frontend::open_perf_data(host, std::move(input), {.details = true, .other_records = true});
  const auto architecture = recording.architecture();
  if (architecture != kernel::Machine::architecture()) {
    throw Error(fmt::format("the recording is from {}, whose system calls have other numbers",
                            architecture));
  }
  if (!shows_every_close(recording)) view.descriptors.reset();
  Replay(recording, table, std::move(view)).run();
  recording.conclude();
}

}  // namespace perfhost::trace
