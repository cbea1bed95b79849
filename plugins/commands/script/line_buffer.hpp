#pragma once

#include <sys/uio.h>

#include <bit>
#include <charconv>
#include <climits>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace perfhost::script {

// Collects pieces for large writes to standard output. A script can run to gigabytes, mostly of
// long names, so those are handed to the kernel from where they are and copied only once.
class LineBuffer {
 public:
  LineBuffer();

  [[gnu::always_inline]] void add(std::string_view text) {
    if (text.size() > capacity) [[unlikely]] {
      add_piece(text);
      return flush();
    }
    std::memcpy(claim(text.size()), text.data(), text.size());
  }

  // For text that stays in place until the next flush.
  void add_lasting(std::string_view text) {
    if (text.size() < shortest_piece) return add(text);
    add_piece(text);
  }

  // Right-aligned in at least Width columns.
  template <std::size_t Width, char Padding = ' '>
  void add_decimal(std::uint64_t number) {
    std::size_t width = Width;
    constexpr std::uint64_t highest_place = power_of_ten(Width - 1);
    for (auto rest = number / highest_place; rest >= 10; rest /= 10) ++width;
    char* field = claim(width);
    std::memset(field, Padding, Width);
    do {
      field[--width] = static_cast<char>('0' + number % 10);
      number /= 10;
    } while (number != 0);
  }

  // Right-aligned in 16 columns.
  void add_address(std::uint64_t address) {
    char* field = claim(16);
    std::memset(field, ' ', 16);
    const std::size_t digits = (std::bit_width(address | 1) + 3U) / 4;
    std::to_chars(field + 16 - digits, field + 16, address, 16);
  }

  void flush();

 private:
  static constexpr std::size_t capacity = 64 << 10;
  // Below this, a piece of its own costs the kernel more than copying costs us.
  static constexpr std::size_t shortest_piece = 160;

  static constexpr std::uint64_t power_of_ten(std::size_t exponent) {
    return exponent == 0 ? 1 : 10 * power_of_ten(exponent - 1);
  }

  char* claim(std::size_t size) {
    if (size > capacity - used_) [[unlikely]] {
      flush();
    }
    used_ += size;
    return bytes_.data() + used_ - size;
  }

  void add_piece(std::string_view text) {
    if (pieces_.size() + 3 > IOV_MAX) flush();
    end_copied_piece();
    pieces_.push_back({const_cast<char*>(text.data()), text.size()});
  }

  void end_copied_piece() {
    if (used_ != piece_start_) pieces_.push_back({&bytes_[piece_start_], used_ - piece_start_});
    piece_start_ = used_;
  }

  std::vector<char> bytes_ = std::vector<char>(capacity);
  std::size_t used_ = 0;
  std::size_t piece_start_ = 0;
  std::vector<iovec> pieces_;
};

}  // namespace perfhost::script
