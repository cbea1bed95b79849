#include "engine/model/core_types.hpp"

#include <algorithm>
#include <set>

#include "support/printable.hpp"

namespace perfhost::model {
namespace {

constexpr std::size_t most_core_types = 64;

std::string without_pmu(std::string_view name, std::string_view pmu) {
  const std::size_t last = name.rfind('/');
  if (!name.starts_with(pmu) || name.find('/') != pmu.size() || last == pmu.size())
    return std::string(name);
  const std::string terms(name.substr(pmu.size() + 1, last - pmu.size() - 1));
  const std::string modifiers(name.substr(last + 1));
  const auto first = terms.substr(0, terms.find(','));
  if (first.find('=') != std::string::npos) return "cpu/" + terms + "/" + modifiers;
  if (first != terms) return first + "/" + terms.substr(first.size() + 1) + "/" + modifiers;
  return first + (modifiers.empty() || first.find(':') != std::string::npos ? "" : ":") + modifiers;
}

// One copy may have its precision from its group, as the loads of `mem record` do.
std::string without_precision(std::string name) {
  const std::size_t end = name.find_last_of(":/");
  if (end == std::string::npos) return name;
  auto modifiers = name.substr(end + 1);
  std::erase_if(modifiers, [](char letter) { return letter == 'p' || letter == 'P'; });
  return name.substr(0, end) + (modifiers.empty() && name[end] == ':' ? "" : name[end] + modifiers);
}

std::uint32_t pmu_type_of(const perf_event_attr& attributes) {
  const bool is_generic =
      attributes.type == PERF_TYPE_HARDWARE || attributes.type == PERF_TYPE_HW_CACHE;
  return is_generic ? static_cast<std::uint32_t>(attributes.config >> PERF_PMU_TYPE_SHIFT)
                    : attributes.type;
}

}  // namespace

CoreTypes::CoreTypes(const Description& description, const std::vector<events::Event>& events)
    : events_(events) {
  for (const auto& [pmu, cpus] : description.core_types) {
    const std::uint32_t type = type_named(pmu);
    for (const int cpu : cpus) by_cpu_[cpu] = type;
  }
  pair_copies(description.pmu_names);
}

std::uint32_t CoreTypes::type_named(std::string_view name) {
  const auto plain = printable(std::string(name));
  const auto found = std::ranges::find(names_, plain);
  if (found != names_.end()) return static_cast<std::uint32_t>(found - names_.begin());
  if (names_.size() == most_core_types) return 0;
  names_.push_back(plain);
  return static_cast<std::uint32_t>(names_.size() - 1);
}

void CoreTypes::pair_copies(const std::map<std::uint32_t, std::string>& pmu_names) {
  std::map<std::uint32_t, std::uint32_t> by_pmu;
  for (const auto& [pmu, name] : pmu_names) {
    // Not every recording of an Intel hybrid has the topology.
    if (name == "cpu_core" || name == "cpu_atom" || std::ranges::count(names_, name) != 0)
      by_pmu[pmu] = type_named(name);
  }
  if (!are_several()) return;
  struct Copies {
    std::uint32_t first;
    std::set<std::uint32_t> types;
  };
  std::map<std::string, Copies> by_name;
  has_copies_.resize(events_.size());
  for (std::uint32_t id = 0; const auto& event : events_) {
    const std::uint32_t type = by_event_.emplace_back(by_pmu[pmu_type_of(event.attributes)]);
    auto& copies = by_name[without_precision(without_pmu(event.name, names_[type]))];
    // An event that was asked for twice has two sets of copies.
    const bool is_copy = type != 0 && !copies.types.empty() && copies.types.insert(type).second;
    if (!is_copy && type != 0) copies = {id, {type}};
    if (is_copy) has_copies_[id] = has_copies_[copies.first] = true;
    first_copies_.push_back(is_copy ? copies.first : id);
    ++id;
  }
}

std::string CoreTypes::shared_name(std::uint32_t event) const {
  const auto& name = events_[event].name;
  return event < by_event_.size() && has_copies_[event]
             ? without_pmu(name, names_[by_event_[event]])
             : name;
}

void CoreTypes::label(Batch& batch) const {
  batch.core_type.resize(batch.count);
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    auto& type = batch.core_type[row];
    type = batch.event[row] < by_event_.size() ? by_event_[batch.event[row]] : 0;
    if (type != 0) continue;
    if (const auto known = by_cpu_.find(batch.cpu[row]); known != by_cpu_.end())
      type = known->second;
  }
}

}  // namespace perfhost::model
