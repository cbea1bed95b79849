#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>

#include "engine/unwind/machine_code.hpp"
#include "engine/unwind/symbolic_state.hpp"

namespace perfhost::unwind {

// One way through the code, as far as an instruction.
struct FlowPath {
  std::uint64_t address = 0;
  SymbolicState state;  // Before that instruction.

  // Calls and system calls. Any may not return, and then what follows it is other code.
  unsigned calls = 0;
  std::uint64_t last_call = 0;
  unsigned since_call = 0;  // In instructions.
  // The ABI aligns the stack at calls, so this is how all the others should leave it.
  std::optional<SymbolicValue> stack_at_call;
  bool is_misaligned = false;

  std::optional<std::uint64_t> last_index;
  std::optional<std::uint8_t> compared_with_stack;
  bool has_just_popped = false;  // It has restored a register, and not branched since.
  bool is_new_run = true;        // It did not come straight from the instruction before.
};

// Visits each instruction that can run after a given one, once. Paths with fewer calls come first.
class FlowSearch {
 public:
  // A path came to an instruction that another had visited, with another stack pointer.
  struct Conflict {
    struct Side {
      std::uint64_t last_call;
      unsigned since_call;
    };
    std::uint64_t address;
    Side first;
    Side second;
  };

  // A loop that touches each page of a large frame. It ends when the stack pointer equals `limit`.
  struct ProbeLoop {
    std::uint64_t first;
    std::uint64_t last;
    std::uint8_t limit;
  };

  FlowSearch(const MachineCode& code, std::uint64_t start, std::size_t most_instructions);

  bool next();
  bool is_cut_short() const { return visits_.size() >= most_instructions_; }

  const FlowPath& path() const { return path_; }
  const Instruction& instruction() const { return instruction_; }
  // Where a call or a jump goes.
  SymbolicValue destination() const;
  // Whether it is an indirect jump that the search cannot follow, or a return.
  bool leaves() const;

  // These say how the path goes on from this instruction.
  void end_path() { has_ended_ = true; }
  void set_popped_by_callee(unsigned bytes) { popped_by_callee_ = bytes; }
  void go_on_at(std::uint64_t address);

  std::span<const Conflict> conflicts() const { return conflicts_; }
  std::span<const ProbeLoop> probe_loops() const { return probe_loops_; }

 private:
  struct Visit {
    SymbolicValue stack_pointer;
    Conflict::Side side;
  };

  bool step();
  bool enter();
  void branch();
  void pass_call();
  std::vector<std::uint64_t> cases() const;

  const MachineCode& code_;
  std::size_t most_instructions_;
  FlowPath path_;
  Instruction instruction_;
  bool has_ended_ = true;
  unsigned popped_by_callee_ = 0;
  std::deque<FlowPath> waiting_;
  std::deque<FlowPath> past_padding_;  // A call that padding follows seldom returns.
  boost::unordered_flat_map<std::uint64_t, Visit> visits_;
  std::vector<Conflict> conflicts_;
  std::vector<ProbeLoop> probe_loops_;
};

// What a function leaves behind, if it returns or makes a tail call with this instruction.
struct FunctionExit {
  SymbolicValue frame_address;
  std::optional<SymbolicValue> return_address;

  FunctionExit(const Architecture& architecture, const SymbolicState& state,
               const Instruction& instruction);
  // As things are at a function's first instruction.
  explicit FunctionExit(const Architecture& architecture)
      : FunctionExit(architecture, SymbolicState(architecture), {}) {}
};

}  // namespace perfhost::unwind
