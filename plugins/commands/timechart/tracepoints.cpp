#include "tracepoints.hpp"

#include <fmt/format.h>
#include <fnmatch.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <perfhost/options.hpp>

#include "support/samples/events.hpp"

namespace perfhost::timechart {
namespace {

struct KnownTracepoint {
  std::string_view name;
  Role role;
  std::string_view fields;
};

constexpr std::string_view wakeup_fields = "pid,comm,common_pid,common_flags";
constexpr auto known_tracepoints = std::to_array<KnownTracepoint>({
    {"sched:sched_switch", Role::context_switch,
     "prev_pid,prev_comm,next_pid,next_comm,prev_state"},
    {"sched:sched_waking", Role::wakeup, wakeup_fields},
    {"sched:sched_wakeup", Role::wakeup, wakeup_fields},
    {"sched:sched_wakeup_new", Role::wakeup, wakeup_fields},
    {"power:cpu_idle", Role::idle, "cpu_id,state"},
    {"power:cpu_frequency", Role::frequency, "cpu_id,state"},
});

// The patterns cover calls that some architectures lack.
constexpr auto known_calls = std::to_array<std::pair<Activity, std::string_view>>({
    {Activity::read, "read,pread64,readv,preadv*"},
    {Activity::write, "write,pwrite64,writev,pwritev*"},
    {Activity::receive, "recv*"},
    {Activity::send, "sendto,sendm*"},
    {Activity::sync, "sync*,fsync,fdatasync,msync"},
    {Activity::poll, "*poll,*select*,epoll_*wait*"},
});
constexpr std::string_view call_start = "syscalls:sys_enter_";
constexpr std::string_view call_end = "syscalls:sys_exit_";

std::optional<Activity> activity_of_call(std::string_view name, std::string_view prefix) {
  if (!name.starts_with(prefix)) return std::nullopt;
  const std::string call(name.substr(prefix.size()));
  for (const auto& [activity, patterns] : known_calls) {
    for (const auto& pattern : split_list(patterns)) {
      if (fnmatch(pattern.c_str(), call.c_str(), 0) == 0) return activity;
    }
  }
  return std::nullopt;
}

std::vector<std::uint32_t> find_fields(const Profile& profile, const Event& event,
                                       std::string_view names) {
  constexpr std::uint64_t needed = PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW;
  if ((event.sample_type & needed) != needed)
    throw Error(fmt::format("the samples of {} lack their time, CPU or payload", event.name));
  const auto fields = profile.fields(event.id);
  std::vector<std::uint32_t> indexes;
  for (const auto& name : split_list(names)) {
    const auto field = std::ranges::find(fields, name, &EventField::name);
    if (field == fields.end())
      throw Error(fmt::format("the recording describes no field '{}' of {}", name, event.name));
    indexes.push_back(field->index);
  }
  return indexes;
}

}  // namespace

Layout layout_of(const Profile& profile, const Event& event) {
  if (samples::counts_nanoseconds(event) && (event.sample_type & PERF_SAMPLE_TIME) != 0)
    return {Role::clock};
  // Terms and modifiers may follow.
  const auto name = event.name.substr(0, event.name.find_first_of(":/", event.name.find(':') + 1));
  if (const auto* known = std::ranges::find(known_tracepoints, name, &KnownTracepoint::name);
      known != known_tracepoints.end())
    return {known->role, find_fields(profile, event, known->fields)};
  if (const auto call = activity_of_call(name, call_start))
    return {Role::call_start, find_fields(profile, event, ""), *call};
  if (const auto call = activity_of_call(name, call_end))
    return {Role::call_end, find_fields(profile, event, "ret"), *call};
  return {};
}

std::string call_events() {
  std::string list;
  for (const auto& [activity, patterns] : known_calls) {
    for (const auto& pattern : split_list(patterns))
      list += fmt::format(",{0}{2},{1}{2}", call_start, call_end, pattern);
  }
  return list.substr(1);
}

}  // namespace perfhost::timechart
