#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace perfhost::trace {

// The names that the value of a parameter is made of.
struct Constants {
  struct Named {
    std::uint32_t value;
    std::string_view name;
  };

  std::string_view kind;    // As signatures name it.
  std::string_view prefix;  // Left out, as perf does.
  std::uint32_t mask;       // The bits that hold one of the choices.
  std::vector<Named> choices;
  std::vector<Named> flags;  // One of several bits comes before its parts.

  // Such as "RDONLY|CLOEXEC". Bits without a name are shown as a number.
  void append_text(std::uint32_t value, std::string& text) const;
};

const Constants& constants_named(std::string_view kind);

}  // namespace perfhost::trace
