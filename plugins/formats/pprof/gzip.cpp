#include "gzip.hpp"

namespace perfhost::pprof {

Gzip::Gzip(const Output& output) : output_(output) {
  constexpr int with_gzip_header = 16;
  if (deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + with_gzip_header, 8,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
}

void Gzip::compress(std::string_view bytes, int flush) {
  std::array<char, 1 << 16> buffer;
  stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream_.avail_in = static_cast<uInt>(bytes.size());
  do {
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = buffer.size();
    deflate(&stream_, flush);
    output_.write({buffer.data(), buffer.size() - stream_.avail_out});
  } while (stream_.avail_out == 0);
}

}  // namespace perfhost::pprof
