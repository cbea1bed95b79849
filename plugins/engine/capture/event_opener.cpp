#include "capture/event_opener.hpp"

#include <fmt/core.h>

#include <perfhost/plugin.hpp>
#include <system_error>

namespace perfhost::capture {
namespace {

bool is_unsupported(int error) {
  return error == ENOENT || error == ENXIO || error == ENODEV || error == EOPNOTSUPP;
}

// Takes one step down. False if there is none.
bool settle_for_less(events::EventRequest& event, int error) {
  auto& attributes = event.attributes;
  const auto colon = event.name.find(':');
  if (error == EACCES && !event.names_privilege && !attributes.exclude_kernel) {
    attributes.exclude_kernel = attributes.exclude_hv = 1;
    event.name += colon == std::string::npos ? ":u" : "u";
    return true;
  }
  if (event.highest_precision && attributes.precise_ip != 0) {
    --attributes.precise_ip;
    return true;
  }
  const bool is_hardware = attributes.type == PERF_TYPE_HARDWARE;
  if (is_hardware && attributes.exclude_guest && (error == EINVAL || error == EOPNOTSUPP)) {
    attributes.exclude_guest = 0;  // Some PMUs cannot tell a guest from the host.
    return true;
  }
  if (is_hardware && attributes.config == PERF_COUNT_HW_CPU_CYCLES && is_unsupported(error)) {
    attributes.type = PERF_TYPE_SOFTWARE;
    attributes.config = PERF_COUNT_SW_CPU_CLOCK;
    event.name.replace(0, colon, "cpu-clock");
    return true;
  }
  if (error == EINVAL && attributes.build_id) {
    attributes.build_id = 0;  // Linux 5.12 added it.
    return true;
  }
  if (error == EINVAL && attributes.ksymbol) {
    attributes.ksymbol = 0;  // Linux 5.1 added it.
    return true;
  }
  return false;
}

std::string explain(const kernel::Machine& machine, const events::EventRequest& event, int tid,
                    const std::system_error& error) {
  const int number = error.code().value();
  if (number == EACCES || number == EPERM) {
    const std::int64_t level = machine.setting("perf_event_paranoid").value_or(2);
    const int needed = tid == kernel::any_thread ? 0 : event.attributes.exclude_kernel ? 2 : 1;
    if (level <= needed) {
      return "permission denied: the process is another user's, or a security policy forbids it";
    }
    return fmt::format(
        "permission denied: kernel.perf_event_paranoid is {}, and this needs {} or less, or root",
        level, needed);
  }
  if (is_unsupported(number)) {
    return "this machine cannot sample it (a virtual machine often has no hardware counters)";
  }
  if (number == EMFILE) return "each thread and CPU needs an open file: raise 'ulimit -Hn'";
  if (number == EOVERFLOW) return "kernel.perf_event_max_stack allows fewer frames";
  return error.code().message();
}

}  // namespace

std::optional<kernel::Counter> open_event(const kernel::Machine& machine,
                                          events::EventRequest& event, int tid, int cpu,
                                          bool may_settle) {
  if (may_settle && event.highest_precision) event.attributes.precise_ip = 3;
  for (;;) {
    // Recent kernels refuse an ordinary user the kernel's frames, even for samples of user space.
    if (event.attributes.exclude_kernel) event.attributes.exclude_callchain_kernel = 1;
    try {
      return kernel::Counter(event.attributes, tid, cpu);
    } catch (const std::system_error& error) {
      if (error.code().value() == ESRCH) return std::nullopt;
      if (!may_settle || !settle_for_less(event, error.code().value())) {
        throw Error(fmt::format("cannot open event '{}': {}", event.name,
                                explain(machine, event, tid, error)));
      }
    }
  }
}

}  // namespace perfhost::capture
