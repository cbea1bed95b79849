#pragma once

#include <cstdint>

namespace perfhost::calls {

// What it means that a thread has reached a probed instruction. One may have several of these.
namespace role {
constexpr std::uint32_t entry = 1;
constexpr std::uint32_t exit = 2;         // It is about to return.
constexpr std::uint32_t returned = 4;     // With `exit`: the return address is already popped.
constexpr std::uint32_t tail_call = 8;    // It jumps to another function, which returns for it.
constexpr std::uint32_t arrival = 16;     // That function starts, by the jump or by any other call.
constexpr std::uint32_t restart = 32;     // It may jump to the entry, which is then no new call.
constexpr std::uint32_t no_restart = 64;  // It did not.
}  // namespace role

}  // namespace perfhost::calls
