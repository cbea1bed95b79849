#pragma once

#include "engine/unwind/flow_search.hpp"

namespace perfhost::unwind {

// Tells which calls come back. What follows one that does not is another function's code.
class Callees {
 public:
  explicit Callees(const MachineCode& code) : code_(code) {}

  // If the search is at a call, ends its path there or tells it what the callee pops.
  void guide(FlowSearch& search);

 private:
  // The bytes of arguments that it takes off the stack. Nothing if it never returns.
  using Return = std::optional<unsigned>;

  Return return_of(const SymbolicValue& destination);
  Return read_function(std::uint64_t start);
  const CodeImage::Slot* slot_of(const SymbolicValue& destination);

  const MachineCode& code_;
  boost::unordered_flat_map<std::uint64_t, Return> by_start_;
  std::optional<std::vector<CodeImage::Slot>> slots_;
};

}  // namespace perfhost::unwind
