// Addresses in the functions of an imagined program, for recordings that tests write by hand.
#pragma once

#include <cstdint>

namespace perfhost::test {

constexpr std::uint64_t in_main = 0x1010;
constexpr std::uint64_t in_parse = 0x2010;
constexpr std::uint64_t in_draw = 0x3010;
constexpr std::uint64_t in_copy = 0x4010;

constexpr std::uint64_t second = 1'000'000'000;

}  // namespace perfhost::test
