#pragma once

#include <cstdint>
#include <string_view>

namespace perfhost::unwind {

// A frame that a plugin puts in a chain.
struct AddedFrame {
  std::string_view unwinder;
  std::string_view name;
  std::string_view path;
  std::uint32_t line = 0;
};

}  // namespace perfhost::unwind
