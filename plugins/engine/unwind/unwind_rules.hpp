#pragma once

#include <deque>
#include <map>

#include "engine/model/catalog.hpp"
#include "engine/unwind/call_frame_info.hpp"

namespace perfhost::unwind {

// The unwinding rule of each location, decoded once.
class UnwindRules {
 public:
  UnwindRules(const model::Catalog& catalog, const Architecture& architecture)
      : catalog_(catalog),
        architecture_(architecture),
        fallback_(frame_pointer_rule(architecture)) {}

  const Architecture& architecture() const { return architecture_; }

  const Rule& at(LocationId location) {
    if (location >= by_location_.size()) by_location_.resize(catalog_.locations.size());
    auto& rule = by_location_[location];
    if (rule == nullptr) rule = decode(catalog_.locations[location]);
    return *rule;
  }

 private:
  const Rule* decode(const model::Location& location);

  const model::Catalog& catalog_;
  const Architecture& architecture_;
  Rule fallback_;
  std::map<FileId, CallFrameInfo> by_file_;
  std::deque<Rule> rules_;
  std::vector<const Rule*> by_location_;
};

}  // namespace perfhost::unwind
