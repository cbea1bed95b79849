#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "abi/bytes.hpp"

namespace perfhost::symbols {

// What a section holds, where that is not what its file does.
struct SectionContents {
  std::string_view bytes;
  std::shared_ptr<const void> owner;  // Null if they are borrowed.
};

// SHF_COMPRESSED in each class of file, and the older form of the `.zdebug_` sections.
enum class CompressionHeader : std::uint8_t { elf32, elf64, gnu };

// Takes zlib and zstd. Nothing if it is damaged, or claims to be over 16 MiB and to have shrunk
// more than 1,032 times. libelf would use zlib, which takes over twice as long, and may lack zstd.
std::optional<SectionContents> inflate_section(std::string_view stored, CompressionHeader header,
                                               kernel::ByteOrder order);

}  // namespace perfhost::symbols
