#pragma once

#include "engine/unwind/callees.hpp"
#include "engine/unwind/function_starts.hpp"

namespace perfhost::unwind {

// The state at each instruction of a function, in terms of that at its start.
class FunctionFlow {
 public:
  // It has no instructions if the code does not behave as a function that starts there.
  FunctionFlow(const MachineCode& code, Callees& callees, References& references,
               FunctionStart start);

  std::size_t size() const { return run_of_.size(); }
  // The instructions that were read to make it.
  std::size_t work() const { return work_; }
  std::optional<SymbolicState> state_at(std::uint64_t address) const;
  // For code that only a computed goto reaches, if this function has one.
  std::optional<SymbolicState> state_past_goto(std::uint64_t address, Callees& callees) const;
  // Or else it neither returns nor calls, and may be a label in another function.
  bool is_proven() const { return is_proven_; }

 private:
  class Reading;

  // Instructions that follow each other, with no call among them.
  struct Run {
    std::uint64_t address;
    SymbolicState state;
  };

  const MachineCode& code_;
  std::vector<Run> runs_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> run_of_;
  std::vector<FlowSearch::ProbeLoop> probe_loops_;
  std::optional<std::uint64_t> computed_goto_;
  std::size_t work_ = 0;
  bool is_proven_ = false;
};

}  // namespace perfhost::unwind
