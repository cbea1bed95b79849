#pragma once

#include <zlib.h>

#include <perfhost/format.hpp>

namespace perfhost::pprof {

class Gzip {
 public:
  explicit Gzip(const Output& output);
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() { deflateEnd(&stream_); }

  void write(std::string_view bytes) { compress(bytes, Z_NO_FLUSH); }
  void finish() { compress({}, Z_FINISH); }

 private:
  void compress(std::string_view bytes, int flush);

  Output output_;
  z_stream stream_{};
};

}  // namespace perfhost::pprof
