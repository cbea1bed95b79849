#pragma once

#include "unwinders/java/code_cache.hpp"

namespace perfhost::java {

// The generated code that runs bytecodes. Most of it runs in the frame of the method that it runs.
class Interpreter {
 public:
  // Where it does not, so that the frame pointer is a caller's.
  struct Frameless {
    enum class Kind : std::uint8_t {
      entry,      // The range ends where a method's frame pointer is set.
      intrinsic,  // It does the work of a method, such as Math.sin, that gets no frame.
      exit
    };

    Kind kind;
    Range range;
    Range codelet;
    std::string name = {};  // Of an intrinsic.
  };

  Interpreter(const Memory& memory, const Layout& layout, Range code);

  const Frameless* frameless_at(Address address) const;
  // Whether it is code that starts a method, in whose frame there may be no bytecode yet.
  bool starts_method(Address address) const;

 private:
  void add_codelet(std::string_view description, std::string_view code, Range range);

  std::vector<Frameless> frameless_;
  std::vector<Range> entries_;
};

}  // namespace perfhost::java
