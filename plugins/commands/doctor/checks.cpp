#include "checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "engine/capture/open/event_forms.hpp"
#include "engine/capture/open/refusal.hpp"
#include "engine/capture/sample/stack_copying.hpp"
#include "engine/events/event_parser.hpp"
#include "system/mounts.hpp"

namespace perfhost::doctor {
namespace {

using events::EventCatalog;
using kernel::Site;

constexpr Site this_thread{.tid = 0};

Finding try_event(EventCatalog& catalog, std::string subject, std::string_view name, Site site,
                  std::string detail) {
  auto event = events::parse_events(catalog, name).front();
  event.attributes.disabled = 1;
  try {
    capture::open_nearest_form(event, site);
    return {std::move(subject), true, std::move(detail)};
  } catch (const std::system_error& error) {
    return {std::move(subject), false,
            capture::explain_refusal(catalog.machine(), event, site, error.code().value())};
  }
}

Finding check_tracepoints(EventCatalog& catalog) {
  const auto& tracefs = catalog.tracefs();
  if (!tracefs.problem().empty()) return {"Tracepoints", false, tracefs.problem()};
  const auto all = tracefs.find("*", "*");
  const auto some = tracefs.find("sched", "*");
  if (some.empty()) return {"Tracepoints", false, "this kernel has none"};
  try {
    return try_event(catalog, "Tracepoints", "sched:" + some.front().name + ":u", this_thread,
                     fmt::format("{} in {}", all.size(), tracefs.root()));
  } catch (const std::runtime_error& error) {
    return {"Tracepoints", false, error.what()};
  }
}

Finding check_probes(EventCatalog& catalog, const std::string& kind, std::string_view option) {
  const bool exists = std::ranges::count(catalog.devices(), kind, &kernel::Pmu::name) != 0;
  const auto subject = kind == "uprobe" ? "Probes in programs" : "Probes in the kernel";
  if (!exists) return {subject, false, fmt::format("this kernel was built without {}", option)};
  return {subject, geteuid() == 0,
          geteuid() == 0 ? "the kernel has " + kind + "s" : "only root may make them"};
}

Finding check_cgroups(EventCatalog& catalog, Site site) {
  try {
    const auto root = kernel::open_cgroup(catalog.machine(), "");
    site.cgroup = root.get();
    return try_event(catalog, "Cgroups (-G)", "cpu-clock:u", site,
                     kernel::cgroup_root(catalog.machine()));
  } catch (const std::runtime_error& error) {
    return {"Cgroups (-G)", false, error.what()};
  }
}

Finding check_kernel_names(const kernel::Machine& machine) {
  constexpr auto subject = "Kernel function names";
  if (machine.kernel_text().start != 0) return {subject, true, machine.kallsyms_path()};
  const auto level = machine.setting("kptr_restrict").value_or(0);
  const auto paranoia = machine.setting("perf_event_paranoid").value_or(2);
  // Without CAP_SYSLOG it takes both settings, and with it only a kptr_restrict below 2.
  std::vector<std::string> causes;
  if (level != 0) {
    causes.push_back(fmt::format("kernel.kptr_restrict is {}, which hides them. {}", level,
                                 capture::how_to_set("kptr_restrict", 0)));
  }
  if (paranoia > 1 && (level == 0 || geteuid() != 0)) {
    causes.push_back(fmt::format("kernel.perf_event_paranoid is {}, which hides them. {}", paranoia,
                                 capture::how_to_set("perf_event_paranoid", 1)));
  }
  if (causes.empty()) return {subject, false, machine.kallsyms_path() + " does not list them"};
  return {subject, false, fmt::to_string(fmt::join(causes, ". "))};
}

Finding check_tables(EventCatalog& catalog) {
  const auto& tables = catalog.tables();
  const auto& id = catalog.cpu().text();
  if (tables.sources.empty())
    return {"Vendor events", false,
            "no plugin knows CPU " + id + ": give its pmu-events folder to --plugin"};
  return {"Vendor events", true,
          fmt::format("{} events and {} metrics for {}, from {}", tables.events.size(),
                      tables.metrics.size(), id, fmt::join(tables.sources, ", "))};
}

Finding check_buffers(const kernel::Machine& machine) {
  const auto bytes = capture::lockable_bytes_a_cpu(machine);
  if (!bytes) return {"Locked memory", true, "no limit"};
  const std::uint64_t each_cpu = *bytes / 1024;
  constexpr std::int64_t usual_kilobytes = 516;
  const auto amount = fmt::format("{} KiB for each CPU's buffer", each_cpu);
  if (each_cpu >= usual_kilobytes) return {"Locked memory", true, amount};
  return {"Locked memory", false,
          "only " + amount + ". " + capture::how_to_set("perf_event_mlock_kb", usual_kilobytes)};
}

Finding check_stack_copies(const Host& host, const kernel::Machine& machine) {
  constexpr auto subject = "Stacks of any depth";
  try {
    capture::StackCopier(host).open_outputs({}, std::array{machine.online_cpus().front()});
    return {subject, true,
            fmt::format("BPF copies the part that is in use, up to {} MiB",
                        STACK_COPIER_MOST_BYTES >> 20)};
  } catch (const std::runtime_error& error) {
    return {subject, false,
            fmt::format(
                "the kernel copies up to {} KiB, as the samples need. BPF would copy more, but {}",
                (capture::largest_kernel_copy(machine) + 8) / 1024, error.what())};
  }
}

Finding check_watchdog(const kernel::Machine& machine) {
  if (machine.setting("nmi_watchdog").value_or(0) == 0)
    return {"Every counter is free", true, "the NMI watchdog is off"};
  return {"Every counter is free", false,
          "the NMI watchdog holds one. " + capture::how_to_set("nmi_watchdog", 0)};
}

}  // namespace

std::vector<Finding> examine(EventCatalog& catalog) {
  const auto& machine = catalog.machine();
  const Site one_cpu{.cpu = machine.online_cpus().front()};
  const auto paranoia = fmt::format("kernel.perf_event_paranoid is {}",
                                    machine.setting("perf_event_paranoid").value_or(2));
  const auto rate = fmt::format("up to {} samples a second",
                                machine.setting("perf_event_max_sample_rate").value_or(0));
  const std::uint64_t watched = 0;
  return {
      try_event(catalog, "Your own programs", "cpu-clock:u", this_thread, rate),
      try_event(catalog, "Their time in the kernel", "cpu-clock:k", this_thread, paranoia),
      try_event(catalog, "The whole system (-a)", "cpu-clock:u", one_cpu, paranoia),
      check_cgroups(catalog, one_cpu),
      try_event(catalog, "Hardware counters", "cycles:u", this_thread, machine.cpu_description()),
      try_event(catalog, "Precise sampling (:p)", "cycles/period=1000003/up", this_thread,
                "for cycles"),
      check_watchdog(machine),
      check_tables(catalog),
      try_event(catalog, "Breakpoints", fmt::format("mem:{}:w:u", fmt::ptr(&watched)), this_thread,
                "mem:ADDRESS"),
      check_tracepoints(catalog),
      check_probes(catalog, "uprobe", "CONFIG_UPROBE_EVENTS"),
      check_probes(catalog, "kprobe", "CONFIG_KPROBE_EVENTS"),
      check_kernel_names(machine),
      check_stack_copies(catalog.host(), machine),
      check_buffers(machine),
      {"Open files", true,
       fmt::format("up to {}; each event takes one for each thread or CPU",
                   kernel::open_file_limit())}};
}

}  // namespace perfhost::doctor
