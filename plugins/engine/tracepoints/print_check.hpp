#pragma once

#include "engine/tracepoints/tracepoint.hpp"

namespace perfhost::tracepoints {

// The most that a `*` in a format may stand for.
constexpr std::size_t widest_conversion = 4096;

// libtraceevent believes the lengths, indexes and divisors that it finds in a payload. If this
// holds, it reads no more than widest_conversion bytes past the payload's end.
bool is_safe_to_print(const Tracepoint& tracepoint, std::string_view payload);

}  // namespace perfhost::tracepoints
