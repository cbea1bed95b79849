#pragma once

#include <functional>
#include <perfhost/threads.hpp>
#include <string>

namespace perfhost::samples {

// Compresses on all threads. The pieces are of a fixed size, and make one ordinary stream.
class Deflater {
 public:
  enum class Wrapping : bool { zlib, gzip };
  using Sink = std::function<void(std::string_view)>;

  Deflater(const Host& host, Wrapping wrapping, int level, Sink sink);

  void write(std::string_view bytes);
  void finish();

 private:
  void compress(bool is_last);

  Threads threads_;
  Wrapping wrapping_;
  int level_;
  Sink sink_;
  std::string waiting_;
  bool has_started_ = false;
  unsigned long checksum_;
  std::uint32_t size_ = 0;  // Gzip keeps only these bits of it.
};

}  // namespace perfhost::samples
