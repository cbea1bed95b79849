#pragma once

#include <cstdint>
#include <memory>
#include <string>

struct ZSTD_CCtx_s;

namespace perfhost::perfdata {

// Packs records into COMPRESSED ones, which together are one zstd stream.
class Compressor {
 public:
  enum class Frames : bool { one, one_a_call };
  explicit Compressor(int level, Frames frames = Frames::one);

  // Holds nothing back, so that a killed recording is whole up to here. Valid until the next call.
  std::string_view compress(std::string_view records);

 private:
  struct Free {
    void operator()(ZSTD_CCtx_s* context) const;
  };

  Frames frames_;
  std::unique_ptr<ZSTD_CCtx_s, Free> context_;
  std::string packed_;
};

// The content of Feature::compression.
std::string describe_compression(int level, std::uint64_t plain_bytes, std::uint64_t packed_bytes);

}  // namespace perfhost::perfdata
