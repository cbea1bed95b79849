#include "engine/perfdata/compressor.hpp"

#include <zstd.h>

#include <cstring>

#include "abi/records.hpp"
#include "engine/perfdata/format.hpp"

namespace perfhost::perfdata {
namespace {

// So little that it fits a record even if it does not shrink.
constexpr std::size_t piece_size = 60 << 10;
// perf unpacks each record into a buffer of this size, after what was left of the last.
constexpr std::uint32_t unpacking_buffer_size = 512 << 10;

}  // namespace

void Compressor::Free::operator()(ZSTD_CCtx* context) const { ZSTD_freeCCtx(context); }

Compressor::Compressor(int level, Frames frames) : frames_(frames), context_(ZSTD_createCCtx()) {
  if (!context_) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, level);
}

std::string_view Compressor::compress(std::string_view records) {
  packed_.clear();

  while (!records.empty()) {
    const std::size_t start = packed_.size();
    packed_.resize(start + kernel::largest_record_size);
    ZSTD_inBuffer input{records.data(), std::min(records.size(), piece_size), 0};
    ZSTD_outBuffer output{packed_.data() + start, kernel::largest_record_size,
                          kernel::record_header_size};
    const bool ends_frame = frames_ == Frames::one_a_call && input.size == records.size();
    if (const std::size_t left = ZSTD_compressStream2(context_.get(), &output, &input,
                                                      ends_frame ? ZSTD_e_end : ZSTD_e_flush)) {
      throw std::runtime_error(std::string("cannot compress: ") + ZSTD_getErrorName(left));
    }
    const perf_event_header header{compressed_record, 0, static_cast<std::uint16_t>(output.pos)};
    std::memcpy(packed_.data() + start, &header, sizeof(header));
    packed_.resize(start + output.pos);
    records.remove_prefix(input.pos);
  }

  return packed_;
}

std::string describe_compression(int level, std::uint64_t plain_bytes, std::uint64_t packed_bytes) {
  constexpr std::uint32_t version = 0;
  constexpr std::uint32_t zstd = 1;
  const std::uint64_t ratio =
      packed_bytes != 0 ? (plain_bytes + packed_bytes / 2) / packed_bytes : 0;
  return kernel::ByteWriter()
      .u32(version)
      .u32(zstd)
      .i32(level)
      .u32(ratio)
      .u32(unpacking_buffer_size)
      .bytes();
}

}  // namespace perfhost::perfdata
