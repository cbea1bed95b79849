#pragma once

#include <cstdint>
#include <string_view>

namespace perfhost::pprof {

// A protocol buffer has no signature, so this goes by the shape of its first fields.
std::uint32_t recognise(std::string_view start);

}  // namespace perfhost::pprof
