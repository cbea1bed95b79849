#include "engine/symbols/store/zstd_frames.hpp"

#include <fmt/format.h>
#include <zstd.h>

#include <memory>
#include <stdexcept>

namespace perfhost::embedded {

std::string deflate_frame(std::string_view message, int level) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     &ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(message.size()), '\0');
  const std::size_t size =
      ZSTD_compress2(context.get(), frame.data(), frame.size(), message.data(), message.size());
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

std::string inflate_frame(std::string_view& frames, std::size_t largest) {
  const auto size = ZSTD_getFrameContentSize(frames.data(), frames.size());
  if (size > largest)
    throw std::runtime_error(fmt::format("they are damaged, or over {} MiB", largest >> 20));
  const std::size_t length = ZSTD_findFrameCompressedSize(frames.data(), frames.size());
  if (ZSTD_isError(length) != 0) throw std::runtime_error("they are damaged");
  std::string message(size, '\0');
  if (ZSTD_decompress(message.data(), size, frames.data(), length) != size)
    throw std::runtime_error("they are damaged");
  frames.remove_prefix(length);
  return message;
}

}  // namespace perfhost::embedded
