#pragma once

#include <perfhost/decoder.h>

#include <map>
#include <mutex>

#include "engine/symbols/binary.hpp"
#include "engine/symbols/elf/elf_file.hpp"

namespace perfhost::hardware_trace {

struct MappedCode {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t bias = 0;             // Added to an address, gives the binary's.
  symbols::Binary* binary = nullptr;  // Null where the code is in no file.
  std::uint64_t time = 0;             // It was mapped by then.

  bool operator==(const MappedCode&) const = default;
};

// The bytes of mapped code. Any thread may ask, and they stay in place as long as this lives.
class CodeStore {
 public:
  // Of no length if they are not to be had.
  perfhost_code find(const MappedCode& mapping, std::uint64_t address);
  // For each file that was asked for in vain.
  std::vector<std::string> why_missing() const;

 private:
  // Some bytes of a binary, and its address of the first.
  struct Extent {
    std::string_view bytes;
    std::uint64_t start = 0;
    std::uint32_t address_bits = 64;
  };

  Extent extent_at(symbols::Binary& binary, std::uint64_t address);
  Extent function_at(symbols::Binary& binary, std::uint64_t address);

  mutable std::mutex mutex_;
  std::map<const symbols::Binary*, std::optional<symbols::ElfFile>> files_;
  std::map<std::pair<const symbols::Binary*, std::uint64_t>, std::string> functions_;
};

}  // namespace perfhost::hardware_trace
