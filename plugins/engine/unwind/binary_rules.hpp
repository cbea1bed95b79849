#pragma once

#include "engine/unwind/call_frame_info.hpp"
#include "engine/unwind/code_rules.hpp"

namespace perfhost::unwind {

// The rules of one binary, by offset in its file. It is slow, and for one thread at a time.
class BinaryRules {
 public:
  BinaryRules(symbols::LocatedFiles files, const Architecture& architecture);
  BinaryRules(const BinaryRules&) = delete;
  BinaryRules& operator=(const BinaryRules&) = delete;

  // The file's own, which may be the 32-bit kind of the one that was given.
  const Architecture& architecture() const { return tables_.architecture(); }

  // For an instruction that was interrupted, or for the call that returns to that place.
  std::optional<Rule> rule_at(std::uint64_t offset, bool is_return);
  // Nothing if the code cannot be read.
  std::optional<bool> follows_call(std::uint64_t offset);

 private:
  const MachineCode* code();

  CallFrameInfo tables_;
  std::optional<CodeImage> image_;
  std::optional<MachineCode> code_;
  std::optional<CodeRules> code_rules_;
};

}  // namespace perfhost::unwind
