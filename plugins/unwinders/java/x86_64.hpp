// All that is particular to HotSpot on x86-64.
#pragma once

#include <elf.h>

#include <array>

#include "unwinders/java/instruction.hpp"

namespace perfhost::java::cpu {

constexpr std::uint16_t machine = EM_X86_64;

constexpr Register registers = 16;
constexpr Register sp = 7;
constexpr Register fp = 6;
// What C keeps across a call, beside those two. Compiled Java keeps none.
constexpr std::array<Register, 5> callee_saved = {3, 12, 13, 14, 15};

// On entry to an interpreted method.
constexpr Register method = 3;
constexpr Register sender_sp = 13;
// In one.
constexpr Register bytecode = 13;
// While an exception passes to a caller, this has the return address.
constexpr Register throwing_pc = 1;

// From the caller's stack pointer, in a frame of a fixed size.
constexpr std::int32_t saved_pc = -8;
constexpr std::int32_t saved_fp = -16;

// From the frame pointer of an interpreted method. They are pushed in this order.
namespace interpreted {
constexpr std::int32_t saved_pc = 8;
constexpr std::int32_t saved_fp = 0;
constexpr std::int32_t sender_sp = -8;
constexpr std::int32_t method = -24;
constexpr std::int32_t bytecode = -64;
}  // namespace interpreted

constexpr std::uint64_t longest_instruction = 15;

Instruction decode(std::string_view code, Address address);
// Quicker, as it leaves out the effects.
Instruction decode_flow(std::string_view code, Address address);

// Of the 8 bytes before an address.
bool ends_with_call(std::string_view code);

}  // namespace perfhost::java::cpu
