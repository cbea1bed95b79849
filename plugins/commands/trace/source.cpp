#include "source.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace perfhost::trace {
namespace {

using tracepoints::Field;

// Only if every fault is recorded, with its address.
Source source_of(const perf_event_attr& event) {
  if (event.type != PERF_TYPE_SOFTWARE || event.freq != 0 || event.sample_period != 1 ||
      (event.sample_type & PERF_SAMPLE_ADDR) == 0)
    return {};
  if (event.config == PERF_COUNT_SW_PAGE_FAULTS_MAJ) return {Source::Role::major_fault};
  return event.config == PERF_COUNT_SW_PAGE_FAULTS_MIN ? Source{Source::Role::minor_fault}
                                                       : Source();
}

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

}  // namespace

std::vector<Source> sources_of(query::Recording& recording, std::size_t named_events) {
  std::vector<Source> sources;
  for (std::uint32_t event = 0; event < recording.events().size(); ++event) {
    const auto* tracepoint = recording.tracepoint(event);
    sources.push_back(tracepoint == nullptr  ? source_of(recording.events()[event].attributes)
                      : event < named_events ? Source{Source::Role::other, tracepoint}
                                             : source_of(tracepoint));
  }
  // Each call's own exit event would report it a second time.
  const auto is_raw_exit = [](const Source& each) {
    return each.role == Source::Role::exit && each.tracepoint->system() == "raw_syscalls";
  };
  const bool has_raw_exit = std::ranges::any_of(sources, is_raw_exit);
  for (auto& source : sources) {
    if (source.role == Source::Role::exit && has_raw_exit && !is_raw_exit(source)) source = {};
  }
  if (std::ranges::count(sources, Source::Role::none, &Source::role) == std::ssize(sources)) {
    throw Error(
        recording.name() +
        (recording.events().front().attributes.type == PERF_TYPE_TRACEPOINT
             ? " lacks the formats of its tracepoints: it may have been cut short"
             : " has no system calls or tracepoints: make one with 'perfhost trace record'"));
  }
  return sources;
}

void narrow(const CallType& type, std::span<Argument> arguments) {
  for (std::size_t index = 0; index < type.parameters.size(); ++index) {
    auto& value = arguments[index].value;
    value = type.parameters[index].kind == Kind::long_integer
                ? static_cast<std::uint64_t>(static_cast<std::int32_t>(value))
                : static_cast<std::uint32_t>(value);
  }
}

bool shows_every_close(query::Recording& recording) {
  for (std::uint32_t event = 0; event < recording.events().size(); ++event) {
    if (source_of(recording.tracepoint(event)).role == Source::Role::any_entry) {
      return recording.events()[event].attributes.inherit != 0;
    }
  }
  return false;
}

std::array<Argument, 6> arguments_in(const Source& source, std::string_view payload) {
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

}  // namespace perfhost::trace
