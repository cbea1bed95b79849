#pragma once

#include "unwinders/java/instruction.hpp"
#include "unwinders/java/scopes.hpp"

namespace perfhost::java {

// The branches and marks of a compiled method. By default only calls, safepoints and checks that
// may fail have marks, so the position of any other instruction is told by those around it.
class CodeMap {
 public:
  CodeMap(const Memory& memory, Range code, const Scopes& scopes);

  // The nearest that the code can come to from there.
  std::optional<Address> mark_after(Address address) const;
  // Each that may be the last that it passed, the nearest first.
  std::vector<Address> marks_before(Address address) const;

  // One that has no mark, as a counted loop under a collector that needs no safepoint in it.
  struct BareLoop {
    std::optional<Address> mark_before;  // Unless another loop may have come between.
  };
  std::optional<BareLoop> bare_loop_at(Address address) const;

 private:
  // An instruction that has a mark or leads elsewhere. All is in offsets from the code's start.
  struct Point {
    std::uint32_t end;
    std::uint32_t target;
    std::uint32_t mark;  // Or 0.
    Flow flow;

    bool jumps() const { return flow == Flow::branch || flow == Flow::jump; }
    bool loops() const { return jumps() && target < end; }
    bool goes_on() const {
      return flow == Flow::next || flow == Flow::call || flow == Flow::branch;
    }
  };
  struct Jump {
    std::uint32_t target;
    std::uint32_t point;
  };

  std::uint32_t offset_of(Address address) const;
  std::uint32_t point_from(std::uint32_t offset) const;
  void link();

  Range code_;
  std::vector<Point> points_;
  std::vector<Jump> jumps_;  // By target.
};

}  // namespace perfhost::java
