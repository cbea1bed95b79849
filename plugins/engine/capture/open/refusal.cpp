#include "engine/capture/open/refusal.hpp"

#include <fmt/format.h>
#include <linux/hw_breakpoint.h>

#include <algorithm>
#include <system_error>

#include "engine/capture/open/event_forms.hpp"
#include "engine/events/generic_events.hpp"
#include "system/pmu.hpp"
#include "system/processes.hpp"

namespace perfhost::capture {
namespace {

using events::EventRequest;
using kernel::Machine;

// A filter answers before the kernel looks at the arguments, so a senseless call fails alike.
bool is_filtered(int error) {
  return kernel::has_seccomp_filter() && kernel::probe_perf_event_open() == error;
}

// The kernels of Debian and Ubuntu have levels above 2, at which CAP_PERFMON gives nothing.
std::string explain_filter(std::int64_t level) {
  return fmt::format(
      "a seccomp filter, as containers have, forbids perf_event_open: start the container with "
      "'--cap-add {}', or with a profile that allows the call",
      level > 2 ? "SYS_ADMIN" : "PERFMON");
}

int paranoia_allowed(const EventRequest& event, kernel::Site site) {
  const bool samples_fields = (event.attributes.sample_type & PERF_SAMPLE_RAW) != 0;
  if (site.tid == kernel::any_thread) return samples_fields ? -1 : 0;
  return event.attributes.exclude_kernel ? 2 : 1;
}

std::string explain_paranoia(std::int64_t level, int allowed) {
  return fmt::format(
      "kernel.perf_event_paranoid is {}, and this needs {} or less, or root or {}. {}", level,
      allowed, level > 2 ? "CAP_SYS_ADMIN" : "CAP_PERFMON",
      how_to_set("perf_event_paranoid", allowed));
}

std::int64_t paranoia_of(const Machine& machine) {
  return machine.setting("perf_event_paranoid").value_or(2);
}

std::string explain_denial(const Machine& machine, const EventRequest& event, kernel::Site site,
                           int error) {
  const std::int64_t level = paranoia_of(machine);
  // Debian's level 3 refuses as early as a filter does, but always with EACCES.
  if ((error == EPERM || level <= 2) && is_filtered(error)) return explain_filter(level);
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

std::string explain_lack_of_pmu(const Machine& machine, bool wants_branches) {
  const auto* instead =
      wants_branches ? "record without -b, -j and lbr" : "use a software event such as cpu-clock";
  const auto* lack = wants_branches ? "no branch stack" : "no hardware counters";
  return machine.is_virtual()
             ? fmt::format(
                   "this virtual machine has no PMU, and so {}: have its host expose one "
                   "(for QEMU, '-cpu host'), or {}",
                   lack, instead)
             : fmt::format("the kernel found no PMU, and so {}: {}", lack, instead);
}

// The kernel has one error for many causes, so each setting is taken away in turn to find which.
class Suspects {
 public:
  Suspects(const EventRequest& event, kernel::Site site) : event_(event), site_(site) {
    event_.attributes.disabled = 1;
    event_.attributes.enable_on_exec = 0;
    site_.cgroup = -1;  // Its descriptor may be closed by now.
  }

  // Each change adds to those before, since several settings may be at fault.
  bool opens_after(auto change) {
    change(event_.attributes, site_);
    try {
      auto event = event_;
      open_nearest_form(event, site_);
      return true;
    } catch (const std::system_error&) {
      return false;
    }
  }

 private:
  EventRequest event_;
  kernel::Site site_;
};

std::string explain_exclusion(const Machine& machine, const EventRequest& event) {
  if (event.names_privilege) {
    return "its PMU cannot leave out the kernel or user space: drop the modifiers u, k and h, and "
           "--all-user or --all-kernel (-U and -K in 'mem record')";
  }
  // The kernel was left out for want of permission.
  return "its PMU cannot leave out the kernel: " + explain_paranoia(paranoia_of(machine), 1);
}

bool has_ibs(const Machine& machine) {
  return std::ranges::count(kernel::list_pmus(machine), "ibs_op", &kernel::Pmu::name) != 0;
}

// Empty if no change helps.
std::string find_refused_setting(const Machine& machine, const EventRequest& event,
                                 kernel::Site site) {
  using Attributes = perf_event_attr;
  const auto& asked = event.attributes;
  Suspects suspects(event, site);
  const auto drop_fields = [](std::uint64_t fields) {
    return [fields](Attributes& form, kernel::Site&) { form.sample_type &= ~fields; };
  };
  constexpr std::uint64_t page_sizes = PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE;
  if ((asked.sample_type & page_sizes) != 0 && suspects.opens_after(drop_fields(page_sizes)))
    return "the sizes of pages need Linux 5.11";
  if (asked.branch_sample_type != 0 &&
      suspects.opens_after(drop_fields(PERF_SAMPLE_BRANCH_STACK))) {
    return "this CPU has no branch stack, such as Intel's LBR, or none with this filter. A "
           "hypervisor may hide it. Record without -b, -j and lbr";
  }
  // AMD's IBS, which also serves precise events of the core, has rules of its own.
  const bool is_ibs = event.pmu.starts_with("ibs_") ||
                      (asked.precise_ip != 0 && asked.precise_ip < 3 && has_ibs(machine));
  if (is_ibs && !asked.freq && asked.sample_period % 16 != 0)
    return "IBS takes only a period that is a multiple of 16";
  if (is_ibs && event.pmu != "ibs_op" && (asked.exclude_kernel || asked.exclude_user)) {
    return "precise events use IBS on AMD, and " + explain_exclusion(machine, event);
  }
  if (asked.precise_ip != 0 &&
      suspects.opens_after([](Attributes& form, kernel::Site&) { form.precise_ip = 0; }))
    return "its PMU cannot be this precise: use fewer 'p' modifiers, or 'P'";
  if ((asked.exclude_kernel || asked.exclude_user || asked.exclude_hv) &&
      suspects.opens_after([](Attributes& form, kernel::Site&) {
        form.exclude_kernel = form.exclude_user = form.exclude_hv = 0;
      }))
    return explain_exclusion(machine, event);
  if (site.tid != kernel::any_thread && !event.pmu.empty() &&
      suspects.opens_after([&](Attributes& form, kernel::Site& place) {
        form.inherit = 0;
        place = {.cpu = event.cpus.empty() ? machine.online_cpus().front() : event.cpus.front()};
      }))
    return "in this kernel its PMU cannot follow a process: use -a";
  if (asked.sample_period != 0 && suspects.opens_after([](Attributes& form, kernel::Site&) {
        form.sample_period = form.freq = 0;
        form.sample_type = 0;
      }))
    return "its PMU can count it with 'stat', but not sample it";
  return {};
}

std::string explain_unsupported(const Machine& machine, const EventRequest& event,
                                kernel::Site site, int error) {
  const auto& attributes = event.attributes;
  if (attributes.type == PERF_TYPE_BREAKPOINT && error != ENOENT)
    return explain_breakpoint(attributes);
  const auto pmus = kernel::list_pmus(machine);
  const auto pmu = std::ranges::find(pmus, event.pmu, &kernel::Pmu::name);
  const bool needs_core = events::is_generic_hardware(attributes) ||
                          attributes.type == PERF_TYPE_RAW ||
                          (!event.pmu.empty() && pmu == pmus.end());
  const bool wants_branches = attributes.branch_sample_type != 0;
  if (needs_core && std::ranges::none_of(pmus, &kernel::Pmu::is_core))
    return explain_lack_of_pmu(machine, wants_branches);
  if (error == ENOENT && site.cgroup >= 0 &&
      Suspects(event, site).opens_after([](auto&, auto&) {})) {
    return "the cgroup lacks the perf_event controller, which it gets once any other is enabled in "
           "the root's cgroup.subtree_control";
  }
  if (error == ENOENT) return "this machine does not have the event";
  if (wants_branches && attributes.type == PERF_TYPE_SOFTWARE)
    return "only a hardware event has a branch stack";
  if (event.needs_leader)
    return "it must follow 'slots' in a group, as in '{slots,topdown-retiring}'";
  const bool is_core = needs_core || (pmu != pmus.end() && pmu->is_core);
  // Only a core PMU can be relied on to leave out the kernel, and this user may not try it with.
  if (attributes.exclude_kernel && !is_core && !event.pmu.empty() && !event.names_privilege)
    return explain_exclusion(machine, event);
  if (auto cause = find_refused_setting(machine, event, site); !cause.empty()) return cause;
  if (event.names_privilege && !event.pmu.empty())
    return "perhaps " + explain_exclusion(machine, event);
  if (event.config3 != 0) return "the kernel refuses its settings, and config3 needs Linux 6.3";
  return "the kernel refuses its settings: " + std::generic_category().message(error);
}

}  // namespace

bool means_unsupported(int error) {
  return error == ENOENT || error == ENXIO || error == ENODEV || error == EOPNOTSUPP ||
         error == EINVAL;
}

std::string how_to_set(std::string_view setting, std::int64_t value) {
  return fmt::format(
      "Run 'sudo sysctl kernel.{0}={1}', and to keep it add 'kernel.{0} = {1}' to "
      "/etc/sysctl.d/90-perfhost.conf",
      setting, value);
}

std::string explain_refusal(const Machine& machine, const EventRequest& event, kernel::Site site,
                            int error) {
  if (means_unsupported(error)) return explain_unsupported(machine, event, site, error);
  switch (error) {
    case EACCES:
    case EPERM:
      return explain_denial(machine, event, site, error);
    case ENOSYS:
      return is_filtered(error) ? explain_filter(paranoia_of(machine))
                                : "this kernel was built without CONFIG_PERF_EVENTS";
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
