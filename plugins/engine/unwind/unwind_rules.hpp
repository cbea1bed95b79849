#pragma once

#include <map>
#include <mutex>

#include "engine/model/catalog.hpp"
#include "engine/unwind/call_frame_info.hpp"

namespace perfhost::unwind {

// The unwinding rule of each location, decoded once. Any thread may ask, while no file is added.
class UnwindRules {
 public:
  UnwindRules(const model::Catalog& catalog, const Architecture& architecture)
      : catalog_(catalog),
        architecture_(architecture),
        fallback_(frame_pointer_rule(architecture)) {}

  const Architecture& architecture() const { return architecture_; }

  // It takes locks, so keep what it gives.
  const Rule& at(const model::Location& location);
  // Whether the instruction before that address is a call. Nothing if the code cannot be read.
  std::optional<bool> follows_call(const model::Location& location);

 private:
  struct FileRules {
    std::mutex mutex;
    std::optional<CallFrameInfo> info;
    std::map<std::string, Rule>
        rules;  // By their encodings. So few differ that they stay in the cache.
    boost::unordered_flat_map<std::uint64_t, const Rule*> by_address;
  };

  std::optional<Rule> decode(const model::Location& location, FileRules& known) const;

  const model::Catalog& catalog_;
  const Architecture& architecture_;
  Rule fallback_;
  std::mutex mutex_;
  std::map<FileId, FileRules> by_file_;
};

}  // namespace perfhost::unwind
