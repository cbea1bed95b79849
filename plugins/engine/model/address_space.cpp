#include "engine/model/address_space.hpp"

namespace perfhost::profile {

void AddressSpace::map(std::uint64_t start, const Mapping& mapping) {
  if (mapping.end <= start) return;
  unmap(start, mapping.end);
  if (mapping.file != 0)
    mappings_.emplace(start, mapping).first->second.length = mapping.end - start;
}

void AddressSpace::unmap(std::uint64_t start, std::uint64_t end) {
  if (end <= start) return;
  auto old = mappings_.upper_bound(start);
  if (old != mappings_.begin() && std::prev(old)->second.end > start) --old;
  while (old != mappings_.end() && old->first < end) {
    if (old->second.end > end) mappings_.emplace(end, old->second);
    if (old->first < start) {
      (old++)->second.end = start;
    } else {
      old = mappings_.erase(old);
    }
  }
}

const Mapping* AddressSpace::find(std::uint64_t address) const {
  const auto after = mappings_.upper_bound(address);
  if (after == mappings_.begin()) return nullptr;
  const auto& mapping = std::prev(after)->second;
  return address < mapping.end ? &mapping : nullptr;
}

void AddressSpace::begin_exec() {
  for (auto& [start, mapping] : mappings_) mapping.predates_exec = true;
  in_exec_ = true;
  jits.clear();
}

void AddressSpace::finish_exec() {
  std::erase_if(mappings_, [](const auto& entry) { return entry.second.predates_exec; });
  in_exec_ = false;
}

}  // namespace perfhost::profile
