#include "engine/symbols/elf/compressed_section.hpp"

#include <elf.h>
#include <endian.h>
#include <libdeflate.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <cstdlib>
#include <span>

namespace perfhost::symbols {
namespace {

constexpr std::uint32_t zstd_compression = 2;  // ELFCOMPRESS_ZSTD, which older headers lack.

struct Packing {
  std::uint32_t method = 0;
  std::uint64_t size = 0;
};

Packing read_packing(kernel::ByteReader& reader, CompressionHeader header) {
  if (header == CompressionHeader::gnu) {
    if (reader.bytes(4) != "ZLIB") return {};
    return {ELFCOMPRESS_ZLIB, be64toh(kernel::load<std::uint64_t>(reader.bytes(8).data(),
                                                                  kernel::ByteOrder::native))};
  }
  const bool is_wide = header == CompressionHeader::elf64;
  kernel::ByteReader fields(reader.bytes(is_wide ? sizeof(Elf64_Chdr) : sizeof(Elf32_Chdr)),
                            reader.order());
  const std::uint32_t method = fields.u32();
  if (is_wide) fields.u32();  // Reserved.
  return {method, is_wide ? fields.u64() : fields.u32()};
}

bool inflate_zlib(std::string_view packed, std::span<char> content) {
  const std::shared_ptr<libdeflate_decompressor> inflater(libdeflate_alloc_decompressor(),
                                                          &libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  return libdeflate_zlib_decompress(inflater.get(), packed.data(), packed.size(), content.data(),
                                    content.size(), nullptr) == LIBDEFLATE_SUCCESS;
}

// Linkers that compress on several threads write a frame for each piece.
bool inflate_zstd(std::string_view packed, std::span<char> content) {
  const auto result = ZSTD_decompress(content.data(), content.size(), packed.data(), packed.size());
  if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) throw std::bad_alloc();
  return result == content.size();
}

}  // namespace

std::optional<SectionContents> inflate_section(std::string_view stored, CompressionHeader header,
                                               kernel::ByteOrder order) try {
  constexpr std::uint64_t best_ratio = 1032;  // Of the deflate format.
  constexpr std::uint64_t harmless_size = 16 << 20;
  kernel::ByteReader reader(stored, order);
  const auto [method, size] = read_packing(reader, header);
  if ((method != ELFCOMPRESS_ZLIB && method != zstd_compression) || size == 0 ||
      (size > harmless_size && size / best_ratio > stored.size())) {
    return std::nullopt;
  }
  const std::shared_ptr<void> memory(std::malloc(size), &std::free);
  if (!memory) throw std::bad_alloc();
  const std::span content(static_cast<char*>(memory.get()), size);
  const auto inflate = method == ELFCOMPRESS_ZLIB ? inflate_zlib : inflate_zstd;
  if (!inflate(reader.rest(), content)) return std::nullopt;
  return SectionContents{{content.data(), content.size()}, memory};
} catch (const kernel::MalformedData&) {
  return std::nullopt;
}

}  // namespace perfhost::symbols
