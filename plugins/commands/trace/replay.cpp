#include "replay.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "abi.hpp"
#include "call_tracker.hpp"
#include "engine/sources/perf/perf_source.hpp"
#include "frontend/workflows/reading.hpp"
#include "source.hpp"
#include "summary.hpp"

namespace perfhost::trace {
namespace {

class Replay {
 public:
  Replay(query::Recording& recording, CallTable& table, View view)
      : recording_(recording),
        table_(table),
        view_(std::move(view)),
        switch_(view_.switches, recording.events(), recording.core_types()),
        printer_(recording, view_.style, view_.file),
        tracker_(std::move(view_.descriptors), view_.copies,
                 [this](const Call& call) { show(call); }),
        sources_(sources_of(recording, view_.named_events)) {}

  void run() {
    for (const model::Batch* batch = nullptr;
         !is_full() && (batch = recording_.next()) != nullptr;) {
      auto other = batch->others.begin();
      for (std::uint32_t row = 0; row <= batch->count; ++row) {
        for (; other != batch->others.end() && other->next_row == row; ++other) {
          if (const auto& record = other->record) play(*record, other->origin);
        }
        if (row < batch->count) play(*batch, row);
      }
      printer_.flush();
    }
    tracker_.reset();
    if (view_.with_summary) {
      printer_.print_text(summary_.text(recording_.catalog(), view_.with_error_counts));
    }
    if (const auto from_proc = view_.names_from_proc; view_.with_statistics)
      printer_.print_text(
          fmt::format("Stats:\n  vfs_getname : {}\n proc_getname: {}\n", paths_, from_proc));
    printer_.flush();
  }

 private:
  bool is_full() const { return lines_ >= view_.most_lines; }

  void follow_switch(kernel::Record record, const kernel::Trailer& origin) {
    const auto type = record.type();
    if (type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE) {
      summary_.note_running(origin.tid, origin.time,
                            (record.misc() & PERF_RECORD_MISC_SWITCH_OUT) != 0);
    } else if (type == PERF_RECORD_COMM || type == PERF_RECORD_EXIT) {
      // What was there before the trace is described without a time.
      if (origin.time != 0)
        summary_.note_running(origin.tid, origin.time, type == PERF_RECORD_EXIT);
    }
  }

  void play(kernel::Record record, const kernel::Trailer& origin) {
    abis_.follow(record);
    if (view_.with_run_times) follow_switch(record, origin);
    if (record.type() == PERF_RECORD_FORK || record.type() == PERF_RECORD_EXIT) {
      const auto task = kernel::TaskRecord::parse(record);
      record.type() == PERF_RECORD_FORK ? tracker_.start_process(task.pid, task.parent_pid)
                                        : tracker_.end_thread(task.pid, task.tid);
    } else if (record.type() == PERF_RECORD_LOST &&
               (record.misc() & perfdata::lost_no_samples) == 0) {
      tracker_.reset();
      summary_.forget_who_runs();
      if (!view_.with_lines || is_full()) return;
      printer_.print_text(fmt::format("LOST {} events!\n", kernel::lost_count(record)));
    }
  }

  void play(const model::Batch& batch, std::uint32_t row) {
    const auto& source = sources_.at(batch.event[row]);
    const auto& thread = recording_.catalog().threads[batch.thread[row]];
    if (batch.details.empty() || view_.hidden_pids.contains(thread.pid)) return;
    const Moment moment{thread.pid, thread.tid, batch.time[row], batch.thread[row],
                        batch.stack[row]};
    if (view_.with_run_times && moment.tid > 0) summary_.note_running(moment);
    if (source.role == Source::Role::none) return;
    if (view_.parent) tracker_.start_process(thread.pid, *view_.parent);
    view_.parent.reset();
    if (view_.with_samples && !is_full())
      printer_.print_sample(moment, recording_.events()[batch.event[row]].name, batch.cpu[row]);
    const auto payload = perfhost::view(batch.details.payload[row]);
    printer_.note_time(moment.time);
    if (!switch_.passes(batch.event[row]) && source.role == Source::Role::other) return;
    if (source.role == Source::Role::other) return show_event(moment, *source.tracepoint, payload);
    if (source.is_fault()) {
      return show(Fault{moment, source.role == Source::Role::major_fault, batch.location[row],
                        batch.details.address[row], batch.details.address_location[row]});
    }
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

  void show(const Call& call) {
    if (is_full() || !switch_.is_on() || !view_.selection.has(*call.type)) return;
    if (view_.with_summary) summary_.add(call);
    const double milliseconds = static_cast<double>(call.duration.value_or(0)) / 1e6;
    if (!view_.with_lines || (view_.only_failures && call.error() == 0) ||
        milliseconds < view_.least_milliseconds) {
      return;
    }
    if (!printer_.print(call)) return;
    ++lines_;
    for (std::size_t index = 0; index < call.type->parameters.size(); ++index)
      paths_ +=
          call.type->parameters[index].kind == Kind::path && call.arguments[index].text ? 1 : 0;
  }

  void show(const Fault& fault) {
    const auto wanted = view_.selection.faults();
    if (is_full() || !switch_.is_on()) return;
    if (wanted.any() && !(fault.is_major ? wanted.major : wanted.minor)) return;
    if (view_.with_summary) summary_.add_fault(fault.moment, fault.is_major);
    if (view_.with_lines && printer_.print(fault)) ++lines_;
  }

  void show_event(const Moment& moment, const tracepoints::Tracepoint& tracepoint,
                  std::string_view payload) {
    if (!is_full() && view_.with_lines && printer_.print(moment, tracepoint, payload)) ++lines_;
  }

  query::Recording& recording_;
  CallTable& table_;
  View view_;
  query::EventSwitch switch_;  // While it is off, descriptors must still be followed.
  CallPrinter printer_;
  CallTracker tracker_;
  ProcessAbis abis_;
  Summary summary_;
  std::vector<Source> sources_;  // By event.
  std::uint64_t lines_ = 0;
  std::uint64_t paths_ = 0;  // In those lines.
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
  const auto has_switches = [](const events::Event& each) {
    return each.attributes.context_switch != 0;
  };
  if (view.with_run_times && std::ranges::none_of(recording.events(), has_switches))
    throw Error("--sched needs a recording that was made with 'trace record --sched'");
  if (view.selection.faults().any() &&
      std::ranges::none_of(sources_of(recording, 0), &Source::is_fault))
    throw Error("-F needs a recording that was made with 'trace record -F'");
  if (!shows_every_close(recording)) view.descriptors.reset();
  Replay(recording, table, std::move(view)).run();
  recording.conclude();
}

}  // namespace perfhost::trace
