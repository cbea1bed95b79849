#pragma once

#include <deque>
#include <map>

#include "engine/model/catalog.hpp"
#include "engine/unwind/call_frame_info.hpp"

namespace perfhost::profile {

// The unwinding rule of each location, decoded once.
class UnwindRules {
 public:
  UnwindRules(const Catalog& catalog, const unwind::Architecture& architecture)
      : catalog_(catalog),
        architecture_(architecture),
        fallback_(unwind::frame_pointer_rule(architecture)) {}

  const unwind::Architecture& architecture() const { return architecture_; }

  const unwind::Rule& at(LocationId location) {
    if (location >= by_location_.size()) by_location_.resize(catalog_.locations.size());
    auto& rule = by_location_[location];
    if (rule == nullptr) rule = decode(catalog_.locations[location]);
    return *rule;
  }

 private:
  const unwind::Rule* decode(const Location& location);

  const Catalog& catalog_;
  const unwind::Architecture& architecture_;
  unwind::Rule fallback_;
  std::map<FileId, unwind::CallFrameInfo> by_file_;
  std::deque<unwind::Rule> rules_;
  std::vector<const unwind::Rule*> by_location_;
};

}  // namespace perfhost::profile
