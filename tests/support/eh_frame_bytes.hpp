#pragma once

#include <string>

#include "abi/bytes.hpp"
#include "engine/unwind/architecture.hpp"

namespace perfhost::test {

// For the 16 bytes of x86 code before the section. From the fifth on, the frame has 48 bytes.
inline std::string eh_frame_of_code_before(const unwind::Architecture& cpu) {
  using namespace std::string_literals;
  const auto byte = [](unsigned value) { return std::string(1, static_cast<char>(value)); };
  const auto common = "\1zR\0\1"s + byte(0x80 - cpu.word_size) + byte(cpu.program_counter) +
                      "\1\x1b\x0c" + byte(cpu.stack_pointer) + byte(cpu.word_size) +
                      byte(0x80 + cpu.program_counter) + "\1\0\0"s;
  kernel::ByteWriter section;
  section.u32(20).u32(0).append(common);
  return section.u32(16).u32(28).i32(-48).u32(16).append("\0\x44\x0e\x30"s).bytes();
}

}  // namespace perfhost::test
