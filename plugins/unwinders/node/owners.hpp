#pragma once

#include "unwinders/node/heap.hpp"
#include "unwinders/node/sighting.hpp"

namespace perfhost::node {

// The words of a JavaScript frame as the sample has them, or else 0.
struct FrameSlots {
  Tagged closure = 0;
  // These are only in a frame of the interpreter or of baseline code.
  Tagged bytecode = 0;
  std::array<Tagged, 2> feedback = {};  // One of them may be its FeedbackVector.
  // V8 keeps this in a register. It points near the roots of the thread's heap.
  Address roots = 0;
};

// Finds the function that some bytecode belongs to. Bytecode is old and seldom moves, but does not
// point at its function. A closure does, but is young and moves all the time.
class Owners {
 public:
  // A SharedFunctionInfo that points at the frame's bytecode, or 0.
  Tagged find(Heap& heap, Moment moment, const FrameSlots& slots);
  std::size_t size() const { return hints_.size() + listed_.size() + script_lists_.size(); }

 private:
  Tagged hint_for(Heap& heap, Tagged bytecode) const;
  void list(Heap& heap, Moment moment, Tagged script);
  Tagged search(Heap& heap, Moment moment, const FrameSlots& slots);
  Tagged scripts_of_thread(Heap& heap, Address roots);

  std::unordered_map<Tagged, Tagged> hints_;           // From bytecode to SharedFunctionInfo.
  std::unordered_map<Tagged, std::uint64_t> listed_;   // Scripts, and when their hints were taken.
  std::unordered_map<Address, Address> script_lists_;  // Where each is among its roots, or 0.
  std::uint64_t paid_until_ = 0;                       // Searches get a share of the time.
};

// Each gives 0 if there is none.
Tagged script_of(Heap& heap, Tagged shared);
Tagged bytecode_of(Heap& heap, Tagged shared);
// Given the data of a SharedFunctionInfo or of baseline code.
Tagged bytecode_in(Heap& heap, Tagged data);

}  // namespace perfhost::node
