#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/model/names.hpp"

namespace perfhost::model {

// What one thread would add to a catalog while others read that. It hands out draft ids meanwhile.
// Drafts are committed one by one in the recording's order, so no id depends on the threads.
class CatalogDraft {
 public:
  explicit CatalogDraft(const Catalog& catalog) : catalog_(catalog) {}

  static bool is_draft(std::uint32_t id) { return (id & draft_mark) != 0; }

  // `mapped_size` is that of the mapping in which it was found.
  LocationId intern(const Location& location, std::uint64_t mapped_size);
  const Location& operator[](LocationId id) const {
    return is_draft(id) ? locations_[id & ~draft_mark].location : catalog_.locations[id];
  }

  // For one that the catalog lacks.
  StackId add_callee(StackId caller, LocationId location) {
    stacks_.push_back({caller, location});
    return StackId((stacks_.size() - 1) | draft_mark);
  }
  const Catalog& catalog() const { return catalog_; }

  bool empty() const { return locations_.empty() && stacks_.empty(); }
  void commit(Catalog& catalog, Names& names);

  // From then until it is cleared, these give the lasting id for any that it has handed out.
  LocationId committed(LocationId id) const {
    return is_draft(id) ? locations_[id & ~draft_mark].id : id;
  }
  StackId committed(StackId id) const { return is_draft(id) ? stack_ids_[id & ~draft_mark] : id; }

  void clear();

 private:
  static constexpr std::uint32_t draft_mark = 1U << 31;

  struct NewLocation {
    Location location;
    std::uint64_t mapped_size;
    LocationId id = {};
  };

  const Catalog& catalog_;
  std::vector<NewLocation> locations_;
  std::vector<StackTree::Node> stacks_;  // One may come twice.
  std::vector<StackId> stack_ids_;
  boost::unordered_flat_map<Location, LocationId> location_ids_;
};

}  // namespace perfhost::model
