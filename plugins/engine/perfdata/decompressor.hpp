#pragma once

#include <memory>

#include "engine/perfdata/block.hpp"

struct ZSTD_DCtx_s;

namespace perfhost::perfdata {

// The compressed records of a recording are pieces of one zstd stream.
class Decompressor {
 public:
  // The record must stay in place for as long as there is output.
  void feed(kernel::Record record);
  bool has_output() const { return !input_.empty() || may_hold_more_; }

  // Throws MalformedData.
  void fill(Block& block);

 private:
  struct Free {
    void operator()(ZSTD_DCtx_s* context) const;
  };

  std::unique_ptr<ZSTD_DCtx_s, Free> context_;
  std::string_view input_;
  bool may_hold_more_ = false;
};

}  // namespace perfhost::perfdata
