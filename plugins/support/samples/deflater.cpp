#include "support/samples/deflater.hpp"

#include <zlib.h>

#include <algorithm>
#include <memory>
#include <utility>

namespace perfhost::samples {

namespace {

constexpr std::size_t piece_size = 256 << 10;
constexpr std::size_t pieces_at_once = 32;

struct Piece {
  std::string packed;
  unsigned long checksum = 0;
  std::size_t size = 0;
};

// It ends on a whole byte, so that another can follow.
void deflate_piece(std::string_view bytes, int level, bool is_last, std::string& packed) {
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> end(&stream, deflateEnd);
  constexpr std::size_t room_to_flush = 16;
  packed.resize(deflateBound(&stream, bytes.size()) + room_to_flush);
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
  packed.resize(stream.total_out);
}

std::string little_endian(std::uint64_t number) {
  return {static_cast<char>(number), static_cast<char>(number >> 8),
          static_cast<char>(number >> 16), static_cast<char>(number >> 24)};
}

}  // namespace

Deflater::Deflater(const Host& host, Wrapping wrapping, int level, Sink sink)
    : threads_(host),
      wrapping_(wrapping),
      level_(level),
      sink_(std::move(sink)),
      checksum_(wrapping == Wrapping::gzip ? 0 : 1) {}

void Deflater::write(std::string_view bytes) {
  while (waiting_.size() + bytes.size() > pieces_at_once * piece_size) {
    const std::size_t room = pieces_at_once * piece_size - waiting_.size();
    waiting_ += bytes.substr(0, room);
    bytes.remove_prefix(room);
    compress(false);
  }
  waiting_ += bytes;
}

void Deflater::compress(bool is_last) {
  using namespace std::string_view_literals;
  const bool is_gzip = wrapping_ == Wrapping::gzip;
  if (!std::exchange(has_started_, true))
    sink_(is_gzip ? "\x1f\x8b\x08\0\0\0\0\0\0\x03"sv : "\x78\x01"sv);
  const std::size_t count =
      std::max<std::size_t>((waiting_.size() + piece_size - 1) / piece_size, 1);
  threads_.make_in_order<Piece>(
      count,
      [&](std::size_t index, Piece& piece) {
        const auto bytes = std::string_view(waiting_).substr(index * piece_size, piece_size);
        deflate_piece(bytes, level_, is_last && index + 1 == count, piece.packed);
        const auto* start = reinterpret_cast<const Bytef*>(bytes.data());
        piece.checksum =
            is_gzip ? crc32_z(0, start, bytes.size()) : adler32_z(1, start, bytes.size());
        piece.size = bytes.size();
      },
      [&](const Piece& piece) {
        sink_(piece.packed);
        checksum_ = (is_gzip ? crc32_combine : adler32_combine)(checksum_, piece.checksum,
                                                                static_cast<z_off_t>(piece.size));
      });
  size_ += static_cast<std::uint32_t>(waiting_.size());
  waiting_.clear();
}

void Deflater::finish() {
  compress(true);
  auto trailer = little_endian(checksum_);
  if (wrapping_ == Wrapping::zlib) std::ranges::reverse(trailer);
  sink_(wrapping_ == Wrapping::gzip ? trailer + little_endian(size_) : trailer);
}

}  // namespace perfhost::samples
