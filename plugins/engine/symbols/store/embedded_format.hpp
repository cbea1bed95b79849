// The feature section of embedded symbols. docs/internals/formats.md specifies it.
#pragma once

#include <cstdint>
#include <string_view>

namespace perfhost::embedded {

// The section is this, a byte for the version, and a zstd frame that holds a protobuf message.
constexpr std::string_view magic = "PHSYMBOL";
constexpr char version = 1;
constexpr std::size_t largest_message = 256 << 20;

// A "text" is the index of one in the section. Text 0 is empty.
enum class SectionField : std::uint32_t { text = 1, file = 2 };
enum class FileField : std::uint32_t { identity = 1, place = 2, jit_dump = 3 };
enum class PlaceField : std::uint32_t {
  address = 1,
  function_name = 2,    // A text.
  function_offset = 3,  // Of the address.
  function_length = 4,
  frames = 5,  // Packed, innermost first: the texts of an inlined function and a path, and a line.
  rule = 6,    // A text.
  nameless_offset = 7,  // As 3 and 4, of a function that has no name.
  nameless_length = 8
};

}  // namespace perfhost::embedded
