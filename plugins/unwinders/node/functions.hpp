#pragma once

#include <utility>

#include "unwinders/node/owners.hpp"
#include "unwinders/node/positions.hpp"
#include "unwinders/node/script.hpp"

namespace perfhost::node {

struct Function {
  std::string name;
  const Script* script = nullptr;
  int start = 0;                  // Its offset in the script.
  std::pair<int, int> identity;   // The ids of its script and of itself, which no move changes.
  std::uint64_t script_seen = 0;  // When its script was first read.
};

struct Bytecode {
  const Function* function;
  Tagged shared;
  int size;
  OffsetTable positions;
  Sighting sighting;
};

// The functions of one process. What it gives stays where it is.
class Functions {
 public:
  // Of a SharedFunctionInfo. Null if it is none, or has no script.
  const Function* of_shared(Heap& heap, Moment moment, Tagged shared);
  // Null if it cannot be told whose the frame's bytecode was at the time of the sample.
  const Bytecode* of_frame(Heap& heap, Moment moment, const FrameSlots& slots);

  // Says that one function's code or bytecode now lies where another's did.
  void note_reuse(Moment moment, const Function& before, const Function& after);
  // Whether scripts have lately come and gone so fast that a late read may find their successors.
  bool is_churning(Moment moment) const;
  bool may_be_successor(Moment moment, const Function& function) const {
    return is_churning(moment) && function.script_seen > moment.sampled;
  }

  std::size_t size() const { return functions_.size() + bytecodes_.size() + owners_.size(); }

 private:
  struct KnownScript {
    Script script;
    std::uint64_t seen;
  };

  const KnownScript* script_at(Heap& heap, Moment moment, Tagged script);
  std::optional<Bytecode> read_bytecode(Heap& heap, Moment moment, const FrameSlots& slots);
  void check(Heap& heap, Moment moment, const FrameSlots& slots, Bytecode& known);

  std::map<std::pair<Tagged, int>, KnownScript> scripts_;        // By address and id.
  std::map<std::pair<const Script*, int>, Function> functions_;  // By script and id.
  std::unordered_map<Tagged, Bytecode> bytecodes_;
  Owners owners_;
  std::uint64_t last_reuse_ = 0;
};

}  // namespace perfhost::node
