#pragma once

#include <map>
#include <memory>

#include "engine/unwind/function_flow.hpp"
#include "engine/unwind/references.hpp"
#include "engine/unwind/rule.hpp"

namespace perfhost::unwind {

// Reads rules from the instructions. It follows the code on to a return, and unless that leaves no
// doubt, also from the function's start. No answer depends on what was asked before.
class RuleInference {
 public:
  RuleInference(const MachineCode& code, Callees& callees) : code_(code), callees_(callees) {}

  // For an instruction that was interrupted, or for a call while its callee runs.
  std::optional<Rule> rule_at(std::uint64_t address, bool is_calling);
  // Only if a short way leads to a return without a call. A table says that the frame has that
  // size.
  std::optional<Rule> nearby_rule_at(std::uint64_t address, std::uint64_t frame_size);

  // The first call scans the whole file.
  References& references_near(std::uint64_t address);

 private:
  struct Onward {
    Rule rule;
    SymbolicValue frame_address;
    bool is_doubtful;
    bool is_tail_call_guessed;
  };

  std::optional<Onward> read_to_exit(std::uint64_t address);
  std::optional<Onward> judge_exit(const FlowSearch& search) const;
  bool is_certain(const Onward& onward) const;
  std::optional<SymbolicState> read_from_start(std::uint64_t address);
  const FunctionFlow& function_at(FunctionStart start, References& references);

  const MachineCode& code_;
  Callees& callees_;
  std::map<References::Window, References> references_;
  std::map<FunctionStart, FunctionFlow> functions_;
  std::size_t instructions_kept_ = 0;
};

}  // namespace perfhost::unwind
