#include "capture/refusal.hpp"

#include <fmt/core.h>
#include <linux/hw_breakpoint.h>

#include <algorithm>
#include <system_error>

#include "events/generic_events.hpp"
#include "kernel/pmu.hpp"
#include "kernel/processes.hpp"

namespace perfhost::capture {
namespace {

using events::EventRequest;
using kernel::Machine;

// A filter answers before the kernel looks at the arguments, so a senseless call fails alike.
bool is_filtered(int error) {
  return kernel::has_seccomp_filter() && kernel::probe_perf_event_open() == error;
}

constexpr auto filtered =
    "a seccomp filter, as containers have, forbids perf_event_open: start the container with "
    "'--cap-add PERFMON', or with a profile that allows the call";

int paranoia_allowed(const EventRequest& event, kernel::Site site) {
  const bool samples_fields = (event.attributes.sample_type & PERF_SAMPLE_RAW) != 0;
  if (site.tid == kernel::any_thread) return samples_fields ? -1 : 0;
  return event.attributes.exclude_kernel ? 2 : 1;
}

std::string explain_paranoia(std::int64_t level, int allowed) {
  return fmt::format("kernel.perf_event_paranoid is {}, and this needs {} or less, or root. {}",
                     level, allowed, how_to_set("perf_event_paranoid", allowed));
}

std::int64_t paranoia_of(const Machine& machine) {
  return machine.setting("perf_event_paranoid").value_or(2);
}

std::string explain_denial(const Machine& machine, const EventRequest& event, kernel::Site site,
                           int error) {
  const std::int64_t level = paranoia_of(machine);
  // Debian's level 3 refuses as early as a filter does, but always with EACCES.
  if ((error == EPERM || level <= 2) && is_filtered(error)) return filtered;
  if (site.tid > 0 && kernel::is_another_users(machine, site.tid)) {
    return fmt::format("permission denied: process {} is another user's, so this needs sudo",
                       site.tid);
  }
  int allowed = paranoia_allowed(event, site);
  if (level <= allowed && error == EPERM && event.attributes.type == PERF_TYPE_TRACEPOINT)
    allowed = -1;
  if (level <= allowed)
    return "permission denied: only root may use this event, or a security policy forbids it";
  return "permission denied: " + explain_paranoia(level, allowed);
}

std::string explain_breakpoint(const perf_event_attr& attributes) {
  if (attributes.bp_type == HW_BREAKPOINT_R && Machine::architecture() == "x86_64") {
    return "x86 cannot watch for reads alone: use rw";
  }
  return "the CPU cannot watch this: the length must be 1, 2, 4 or 8, and divide the address";
}

std::string explain_unsupported(const Machine& machine, const EventRequest& event, int error) {
  const auto& attributes = event.attributes;
  if (attributes.type == PERF_TYPE_BREAKPOINT && error != ENOENT)
    return explain_breakpoint(attributes);
  const auto pmus = kernel::list_pmus(machine);
  const auto pmu = std::ranges::find(pmus, event.pmu, &kernel::Pmu::name);
  const bool needs_core = events::is_generic_hardware(attributes) ||
                          attributes.type == PERF_TYPE_RAW ||
                          (!event.pmu.empty() && pmu == pmus.end());
  if (needs_core && std::ranges::none_of(pmus, &kernel::Pmu::is_core)) {
    return machine.is_virtual()
               ? "this virtual machine has no PMU, and so no hardware counters: have its host "
                 "expose one (for QEMU, '-cpu host'), or use a software event such as cpu-clock"
               : "the kernel found no PMU, and so no hardware counters: use a software event such "
                 "as cpu-clock";
  }
  if (error == ENOENT) return "this machine does not have the event";
  if (attributes.precise_ip != 0)
    return "its PMU cannot be this precise: use fewer 'p' modifiers, or 'P'";
  if (attributes.sample_period != 0 && !event.pmu.empty())
    return "its PMU can count it with 'stat', but not sample it";
  if (event.needs_leader)
    return "it must follow 'slots' in a group, as in '{slots,topdown-retiring}'";
  if (event.names_privilege && !event.pmu.empty())
    return "its PMU refuses it, perhaps for the u, k or h modifier";
  // The kernel was left out for want of permission, which only a core PMU can be relied on to do.
  if (attributes.exclude_kernel && pmu != pmus.end() && !pmu->is_core)
    return "its PMU cannot leave out the kernel: " + explain_paranoia(paranoia_of(machine), 1);
  return "the kernel refuses its settings: " + std::generic_category().message(error);
}

}  // namespace

bool means_unsupported(int error) {
  return error == ENOENT || error == ENXIO || error == ENODEV || error == EOPNOTSUPP ||
         error == EINVAL;
}

std::string how_to_set(std::string_view setting, std::int64_t value) {
  return fmt::format(
      "Run 'sudo sysctl kernel.{0}={1}', and to keep it add 'kernel.{0} = {1}' to /etc/sysctl.conf",
      setting, value);
}

std::string explain_refusal(const Machine& machine, const EventRequest& event, kernel::Site site,
                            int error) {
  if (means_unsupported(error)) return explain_unsupported(machine, event, error);
  switch (error) {
    case EACCES:
    case EPERM:
      return explain_denial(machine, event, site, error);
    case ENOSYS:
      return is_filtered(error) ? filtered : "this kernel was built without CONFIG_PERF_EVENTS";
    case EMFILE:
      return fmt::format(
          "each event needs an open file for each thread or CPU, and the limit is {}: "
          "raise 'ulimit -Hn', or measure less",
          kernel::open_file_limit());
    case ENOSPC:
      return "the CPU's breakpoint registers are all in use: x86 has four";
    case EBUSY:
      return "another program has the PMU to itself";
    case EOVERFLOW:
      return "kernel.perf_event_max_stack allows fewer frames. " +
             how_to_set("perf_event_max_stack", event.attributes.sample_max_stack);
    default:
      return std::generic_category().message(error);
  }
}

}  // namespace perfhost::capture
