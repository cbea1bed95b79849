#pragma once

#include <cstdint>
#include <memory>
#include <string>

struct ZSTD_CCtx_s;

namespace perfhost::perfdata {

// Packs records into COMPRESSED ones, which together are one zstd stream.
class Compressor {
 public:
  explicit Compressor(int level);

  // Holds nothing back, so that a killed recording is whole up to here. Valid until the next call.
  std::string_view compress(std::string_view records);

  // The content of Feature::compression.
  std::string describe() const;

 private:
  struct Free {
    void operator()(ZSTD_CCtx_s* context) const;
  };

  int level_;
  std::unique_ptr<ZSTD_CCtx_s, Free> context_;
  std::string packed_;
  std::uint64_t bytes_in_ = 0;
  std::uint64_t bytes_out_ = 0;
};

}  // namespace perfhost::perfdata
