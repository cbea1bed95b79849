#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace perfhost::node {

// Where the return address is, at one instruction of x86-64 code that V8 has made.
struct FrameShape {
  enum class Kind : std::uint8_t {
    framed,       // Above the frame pointer, which is this code's own. In the others it is not.
    on_stack,     // So many bytes above the stack pointer.
    in_register,  // In the one with this DWARF number.
    moving,       // At R8, until it is copied to the top. If `where` is set, R11 counts the copies.
    unknown
  };

  Kind kind = Kind::framed;
  int where = 0;

  bool operator==(const FrameShape&) const = default;
};

enum class CodeStyle : std::uint8_t {
  builtin,    // It may use the frame of its caller.
  wasm,       // It does not.
  javascript  // Nor does a jump through a register show that it has no frame.
};

// The bytes from an address on, for one instruction at least. Empty if there are none.
using CodeBytes = std::function<std::string_view(std::uint64_t address)>;

// V8 has no unwinding tables, and sets up a frame only on those paths that need one. So this
// follows the code forward, until it makes a frame, takes one down, or leaves.
FrameShape shape_at(std::uint64_t address, const CodeBytes& code, CodeStyle style);

}  // namespace perfhost::node
