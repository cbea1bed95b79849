#pragma once

#include <map>
#include <mutex>

#include "engine/model/catalog.hpp"
#include "engine/unwind/call_frame_info.hpp"

namespace perfhost::unwind {

class BinaryRules;

// The unwinding rule of each location, decoded once. Any thread may ask, while no file is added.
class UnwindRules {
 public:
  UnwindRules(const model::Catalog& catalog, const Architecture& architecture);
  ~UnwindRules();

  const Architecture& architecture() const { return architecture_; }

  // Both take locks, so keep what they give. The rule of a 32-bit file has that CPU's registers.
  const Rule& at(const model::Location& location);
  // Whether the instruction before that address is a call. Nothing if the code cannot be read.
  // No call comes before the return address of a signal's handler, or of a fiber's first function.
  std::optional<bool> follows_call(const model::Location& location);

 private:
  struct FileRules {
    std::mutex mutex;
    std::unique_ptr<BinaryRules> binary;
    std::map<std::string, Rule>
        rules;  // By their encodings. So few differ that they stay in the cache.
    boost::unordered_flat_map<std::uint64_t, const Rule*> by_address;
    boost::unordered_flat_map<std::uint64_t, const Rule*> by_return_address;
  };

  FileRules& rules_of(FileId file);
  BinaryRules* binary_of(FileId file, FileRules& known) const;
  std::optional<Rule> decode(const model::Location& location, FileRules& known) const;

  const model::Catalog& catalog_;
  const Architecture& architecture_;
  Rule fallback_;
  Rule compatible_fallback_;
  std::mutex mutex_;
  std::map<FileId, FileRules> by_file_;
};

}  // namespace perfhost::unwind
