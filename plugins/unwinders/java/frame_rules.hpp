#pragma once

#include "unwinders/java/flow.hpp"
#include "unwinders/java/interpreter.hpp"
#include "unwinders/java/scopes.hpp"

namespace perfhost::java {

// The registers of a frame's caller.
struct FrameRule {
  Value pc;
  Value sp;
  Value fp;
  bool may_resume = false;  // The stub may have put any instruction for its return address.
  bool may_return_to_c = false;
  std::vector<std::pair<Register, Value>> restored = {};  // For that.
};

// To be tried in turn, until one leads to a place that a call can return to.
using FrameRules = std::vector<FrameRule>;

// An instruction that was interrupted, or else a return address.
struct Place {
  Address address;
  bool is_return;
};

FrameRules rules_in_nmethod(const Memory& memory, const Blob& blob, const Scopes& scopes,
                            Place place);
FrameRules rules_in_stub(const Memory& memory, const Blob& blob, std::string_view name,
                         Place place);
FrameRules rules_in_interpreter(const Memory& memory, const Interpreter::Frameless& part,
                                Address address);
// For the frame of an interpreted method, in which the sender's stack pointer may not yet be.
FrameRule interpreted_rule(bool has_sender_sp);

}  // namespace perfhost::java
