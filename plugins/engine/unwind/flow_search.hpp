#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>

#include "engine/unwind/references.hpp"
#include "engine/unwind/symbolic_state.hpp"

namespace perfhost::unwind {

// One way through the code, as far as an instruction.
struct FlowPath {
  std::uint64_t address = 0;
  SymbolicState state;     // Before that instruction.
  bool is_new_run = true;  // Its state is not just what the instruction before made of its own.

  // Some edges may lead into another function: that after a call which never returns, and that to
  // a case which cannot happen. This is the number of the last such edge, or 0.
  std::uint32_t doubtful_edge = 0;
  std::uint32_t since_edge = 0;     // In instructions.
  bool has_passed_padding = false;  // After a call, which then seldom returns.

  // The ABI aligns the stack alike at every call.
  std::optional<SymbolicValue> stack_at_call;
  bool is_misaligned = false;

  bool has_just_popped = false;  // It has restored a register, and not branched since.
  std::optional<std::uint64_t> last_index;
  std::optional<std::uint8_t> compared_with_stack;
};

// Visits each instruction that can run after a given one, once. Doubtful edges come last.
class FlowSearch {
 public:
  // Two paths came to an instruction with different stack pointers.
  struct Conflict {
    std::uint64_t address;
    std::uint64_t suspect;  // Where the edge leads that is likely at fault, or 0.
  };

  // A loop that touches each page of a large frame. It ends when the stack pointer equals `limit`.
  struct ProbeLoop {
    std::uint64_t first;
    std::uint64_t last;
    std::uint8_t limit;
  };

  // With references it finds every case of a switch, and keeps out of other functions.
  FlowSearch(const MachineCode& code, std::uint64_t start, std::size_t most_instructions,
             References* references = nullptr, std::span<const std::uint64_t> shunned = {});

  bool next();
  bool is_cut_short() const { return work() >= most_instructions_; }
  // In instructions, and in cases of switches.
  std::size_t work() const { return visits_.size() + cases_read_; }

  const FlowPath& path() const { return path_; }
  const Instruction& instruction() const { return instruction_; }
  // Where a call or a jump goes.
  const SymbolicValue& destination() const { return destination_; }
  // Whether it is a return, or an indirect jump that the search cannot follow.
  bool leaves() const;
  // Where the edge leads that is likely at fault if this exit is another function's, or 0.
  std::uint64_t suspect_of_exit() const;

  // These say how the path goes on from this instruction.
  void end_path() { has_ended_ = true; }
  void set_popped_by_callee(unsigned bytes) { popped_by_callee_ = bytes; }
  void go_on_at(std::uint64_t address);

  std::span<const Conflict> conflicts() const { return conflicts_; }
  std::span<const ProbeLoop> probe_loops() const { return probe_loops_; }

 private:
  struct Edge {
    std::uint64_t target = 0;
    SymbolicValue stack_pointer;
    std::uint32_t before = 0;
  };
  struct Visit {
    SymbolicValue stack_pointer;
    std::uint32_t doubtful_edge;
    std::uint32_t since_edge;
  };

  bool enter();
  void note_conflict(const Visit& first, const Visit& second);
  void find_destination();
  bool step();
  void branch();
  void pass_call();
  FlowPath* add_doubtful_edge(std::uint64_t target, std::deque<FlowPath>& queue);

  const MachineCode& code_;
  std::size_t most_instructions_;
  References* references_;
  std::span<const std::uint64_t> shunned_;

  FlowPath path_;
  Instruction instruction_;
  SymbolicValue destination_;
  std::vector<std::uint64_t> cases_;  // Empty if the table has been followed before.
  bool has_cases_ = false;
  bool has_ended_ = true;
  unsigned popped_by_callee_ = 0;

  std::deque<FlowPath> waiting_;
  std::deque<FlowPath> past_padding_;
  std::vector<Edge> edges_{1};
  boost::unordered_flat_map<std::uint64_t, Visit> visits_;
  std::vector<SymbolicValue> tables_followed_;
  std::size_t cases_read_ = 0;
  std::vector<Conflict> conflicts_;
  std::vector<ProbeLoop> probe_loops_;
};

}  // namespace perfhost::unwind
