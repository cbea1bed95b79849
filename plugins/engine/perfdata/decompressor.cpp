#include "engine/perfdata/decompressor.hpp"

#include <zstd.h>

#include "engine/perfdata/format.hpp"

namespace perfhost::perfdata {

void Decompressor::Free::operator()(ZSTD_DCtx_s* context) const { ZSTD_freeDCtx(context); }

void Decompressor::feed(kernel::Record record) {
  if (!context_) context_.reset(ZSTD_createDCtx());
  if (!context_) throw std::bad_alloc();
  auto body = record.body();
  input_ = record.type() == compressed2_record ? body.bytes(body.u64()) : body.rest();
}

void Decompressor::fill(Block& block) {
  ZSTD_inBuffer input{input_.data(), input_.size(), 0};
  ZSTD_outBuffer output{block.space().data(), block.space().size(), 0};
  const std::size_t result = ZSTD_decompressStream(context_.get(), &output, &input);
  if (ZSTD_isError(result) != 0) {
    throw kernel::MalformedData(std::string("zstd: ") + ZSTD_getErrorName(result));
  }
  input_.remove_prefix(input.pos);
  may_hold_more_ = output.pos == output.size;
  block.fill(output.pos);
}

}  // namespace perfhost::perfdata
