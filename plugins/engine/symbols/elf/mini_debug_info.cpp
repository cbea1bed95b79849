#include "engine/symbols/elf/mini_debug_info.hpp"

#include <lzma.h>

namespace perfhost::symbols {

std::optional<ElfFile> open_mini_debug_info(const ElfFile& stripped) {
  constexpr std::size_t largest_size = 256 << 20;
  const auto* section = stripped.section(".gnu_debugdata");
  if (section == nullptr) return std::nullopt;
  const auto packed = section->bytes();
  for (std::size_t room = 16 * packed.size() + 4096;; room *= 8) {
    std::string image(std::min(room, largest_size), '\0');
    std::uint64_t memory_limit = largest_size;
    std::size_t read = 0;
    std::size_t written = 0;
    const auto result = lzma_stream_buffer_decode(
        &memory_limit, 0, nullptr, reinterpret_cast<const std::uint8_t*>(packed.data()), &read,
        packed.size(), reinterpret_cast<std::uint8_t*>(image.data()), &written, image.size());
    if (result == LZMA_OK) return ElfFile::from_memory({image.data(), written});
    if (result == LZMA_MEM_ERROR) throw std::bad_alloc();
    if (result != LZMA_BUF_ERROR || room >= largest_size) return std::nullopt;
  }
}

}  // namespace perfhost::symbols
