#pragma once

#include <cstdint>
#include <string_view>

namespace perfhost::folded {

// This claims stacks with a few bad lines, and stacks in UTF-16, so that the error can say so.
std::uint32_t recognise(std::string_view start);

bool is_utf16(std::string_view text);

}  // namespace perfhost::folded
