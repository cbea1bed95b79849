#include "engine/events/machine_constants.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "engine/events/syntax.hpp"
#include "system/sysfs.hpp"

namespace perfhost::events {
namespace {

double leading_number(std::string_view text) {
  double value = NAN;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

// The counter ticks at the nominal frequency, which newer CPUs no longer put in their name.
double time_stamp_frequency(const kernel::Machine& machine) {
  const auto name = machine.cpu_description();
  if (const auto at = name.find("@ "); at != std::string::npos) {
    return 1e9 * leading_number(name.substr(at + 2));
  }
  return 1e3 * leading_number(kernel::text_of(machine.sys_root +
                                              "/devices/system/cpu/cpu0/cpufreq/base_frequency"));
}

// The issue width of an ARM core.
double slots_per_cycle(EventCatalog& catalog) {
  for (const auto* core : catalog.find_pmus("")) {
    if (core->is_assumed()) continue;
    const auto slots = to_number(kernel::first_line_of(core->device().folder + "/caps/slots"));
    if (slots.value_or(0) != 0) return static_cast<double>(slots.value_or(0));
  }
  return NAN;
}

}  // namespace

std::map<std::string, double> machine_constants(EventCatalog& catalog, bool covers_cores) {
  const auto& machine = catalog.machine();
  const auto online = machine.online_cpus();
  std::set<std::array<int, 4>> packages, dies, cores;
  for (const int cpu : online) {
    const auto place = machine.cpu_place(cpu);
    packages.insert({place.socket});
    dies.insert({place.socket, place.die});
    cores.insert({place.socket, place.die, place.cluster, place.core});
  }
  const auto size = [](const auto& items) { return static_cast<double>(items.size()); };
  const auto tables = kernel::names_in(machine.sys_root + "/firmware/acpi/tables");
  return {{"smt_on", cores.size() < online.size() ? 1 : 0},
          {"core_wide", covers_cores ? 1 : 0},
          {"num_cpus", machine.cpu_count()},
          {"num_cpus_online", size(online)},
          {"num_cores", size(cores)},
          {"num_dies", size(dies)},
          {"num_packages", size(packages)},
          {"has_pmem", std::ranges::count(tables, "NFIT")},
          {"slots", slots_per_cycle(catalog)},
          {"system_tsc_freq", time_stamp_frequency(machine)}};
}

int placeholder_count(const kernel::Machine& machine, bool of_cores) {
  const auto count = [&](const char* file) {
    const auto path = machine.sys_root + "/bus/event_source/devices/hv_24x7/interface/" + file;
    return std::clamp<std::int64_t>(kernel::number_in(path).value_or(1), 1, 256);
  };
  return static_cast<int>(count("sockets") * count("chipspersocket") *
                          (of_cores ? count("coresperchip") : 1));
}

}  // namespace perfhost::events
