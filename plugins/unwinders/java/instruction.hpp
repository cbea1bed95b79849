// What an instruction does to the flow of control, the registers and the stack.
#pragma once

#include <boost/container/static_vector.hpp>

#include "unwinders/java/memory.hpp"

namespace perfhost::java {

using Register = std::uint8_t;  // By its DWARF number.
constexpr Register no_register = 0xff;

struct Effect {
  enum class Kind : std::uint8_t {
    copy,   // target = source + number
    load,   // target = [source + number]
    store,  // [target + number] = source
    align   // target is rounded down
  };

  Kind kind;
  Register target;
  Register source = no_register;
  std::int32_t number = 0;
};

enum class Flow : std::uint8_t { next, call, branch, jump, indirect_jump, ret, trap };

struct Instruction {
  Flow flow = Flow::trap;
  Address end = 0;
  Address target = 0;
  Register target_register = no_register;
  boost::container::static_vector<Effect, 2> effects = {};
  std::uint32_t clobbered = 0;  // A bit for each register that gets any other value.
};

}  // namespace perfhost::java
