#pragma once

#include <string>

#include "abi/bytes.hpp"
#include "engine/symbols/jit/jit_records.hpp"

namespace perfhost::rewrite {

struct ElfTarget {
  std::uint16_t machine;
  bool is_64_bit;
  kernel::ByteOrder order;

  // That of the recording, unless the JIT says that it runs as that machine's 32-bit kind, or the
  // recording does not say.
  static ElfTarget of(std::string_view architecture, std::uint32_t jit_machine,
                      kernel::ByteOrder order);
};

// Where the code is in an image, as both an offset and an address.
constexpr std::uint64_t image_code_offset = 0x80;

// How much of an image stands for memory of the process.
std::uint64_t mapped_size_of(const symbols::JitCode& code);

// Writes a shared object of one function, with its lines and unwind tables. Returns its build id.
std::string write_jit_image(const std::string& path, const symbols::JitCode& code,
                            const ElfTarget& target);

}  // namespace perfhost::rewrite
