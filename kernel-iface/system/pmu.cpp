#include "system/pmu.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "system/sysfs.hpp"

namespace perfhost::kernel {
namespace {

bool describes_another_alias(std::string_view file) {
  constexpr std::array suffixes = {".scale", ".unit", ".per-pkg", ".snapshot"};
  return std::ranges::any_of(suffixes, [&](const char* suffix) { return file.ends_with(suffix); });
}

}  // namespace

std::map<std::string, std::string> Pmu::read_formats() const {
  std::map<std::string, std::string> formats;
  for (const auto& term : names_in(folder + "/format")) {
    formats[term] = first_line_of(folder + "/format/" + term);
  }
  return formats;
}

std::vector<std::string> Pmu::read_alias_names() const {
  auto names = names_in(folder + "/events");
  std::erase_if(names, describes_another_alias);
  return names;
}

PmuAlias Pmu::read_alias(const std::string& alias) const {
  const auto path = folder + "/events/" + alias;
  PmuAlias result{.name = alias,
                  .terms = first_line_of(path),
                  .unit = first_line_of(path + ".unit"),
                  .per_package = !text_of(path + ".per-pkg").empty(),
                  .is_snapshot = !text_of(path + ".snapshot").empty()};
  const auto scale = first_line_of(path + ".scale");
  std::from_chars(scale.data(), scale.data() + scale.size(), result.scale);
  return result;
}

std::vector<Pmu> list_pmus(const Machine& machine) {
  std::vector<Pmu> all;
  const auto devices = machine.sys_root + "/bus/event_source/devices/";
  for (const auto& name : names_in(devices)) {
    const auto type = number_in(devices + name + "/type");
    if (!type) continue;
    Pmu pmu{.name = name, .type = static_cast<std::uint32_t>(*type), .folder = devices + name};
    // Where a CPU has several kinds of core, as ARM ones may, each kind lists its `cpus`.
    const auto cores = first_line_of(pmu.folder + "/cpus");
    const auto readers = first_line_of(pmu.folder + "/cpumask");
    pmu.is_core = name == "cpu" || name == "cpum_cf" || !cores.empty();
    // Arm's SPE follows threads, and its mask is the cores that have it.
    pmu.is_uncore = !pmu.is_core && !readers.empty() && !name.starts_with("arm_spe");
    if (const auto& cpus = pmu.is_core ? cores : readers; !cpus.empty()) {
      pmu.cpus = parse_cpu_list(cpus);
    }
    all.push_back(std::move(pmu));
  }
  return all;
}

}  // namespace perfhost::kernel
