#pragma once

#include "unwinders/node/builtin_names.hpp"
#include "unwinders/node/frame_shape.hpp"
#include "unwinders/node/symbols.hpp"

namespace perfhost::node {

struct Builtin {
  enum class Role : std::uint8_t {
    ordinary,
    unoptimized,   // Its frame is that of a JavaScript function, with bytecode.
    handler,       // Of one bytecode.
    barrier,       // Or any other that code calls without making a frame first.
    changes_tier,  // It rebuilds a function's frame, so that there is no way out of it.
    compiled       // A function in C++, which has unwinding tables.
  };

  std::uint64_t address = 0;
  std::uint64_t size = 0;
  Role role = Role::ordinary;
  std::string_view name;  // In JavaScript, if it has one.
};

// The code that V8 generated when it was built. Addresses are those of link time.
class Builtins {
 public:
  // Throws std::runtime_error if the file does not say where they are.
  Builtins(const GoImage& image, const Symbols& symbols);
  Builtins(const Builtins&) = delete;
  Builtins& operator=(const Builtins&) = delete;

  const Builtin* find(std::uint64_t address) const;
  FrameShape shape_at(std::uint64_t address) const;
  FrameShape shape_after_call(std::uint64_t return_address) const;

 private:
  const GoImage& image_;
  BuiltinNames names_;
  std::vector<Builtin> by_address_;
};

}  // namespace perfhost::node
