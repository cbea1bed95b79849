#include "engine/model/catalog_draft.hpp"

#include <utility>

namespace perfhost::model {

LocationId CatalogDraft::intern(const Location& location, std::uint64_t mapped_size) {
  if (const LocationId known = catalog_.find(location); known != no_id) return known;
  const auto [entry, is_new] = location_ids_.try_emplace(location, locations_.size() | draft_mark);
  if (is_new) locations_.push_back({location, mapped_size});
  return entry->second;
}

void CatalogDraft::commit(Catalog& catalog, Names& names) {
  for (const auto& each : locations_) catalog.prefetch(each.location);
  for (auto& [location, mapped_size, id] : locations_) {
    id = catalog.intern(location);
    auto& file = catalog.files[location.file];
    if (location.file == unknown_file || std::exchange(file.was_hit, true)) continue;
    file.mapped_size = mapped_size;
    names.prefetch(location);
  }
  for (auto& [caller, location] : stacks_) {
    location = committed(location);
    if (!is_draft(caller)) catalog.stacks.prefetch(caller, location);
  }
  for (const auto& [caller, location] : stacks_) {
    stack_ids_.push_back(catalog.stacks.callee(committed(caller), location));
  }
  if (is_draft(catalog.stacks.size()) || catalog.locations.size() >= draft_mark)
    throw Error("the recording has over two billion distinct frames");
}

void CatalogDraft::clear() {
  if (!locations_.empty()) location_ids_.clear();
  locations_.clear();
  stacks_.clear();
  stack_ids_.clear();
}

}  // namespace perfhost::model
