#pragma once

#include <sys/uio.h>

#include <array>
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

  // The lowest digits of the number, with zeros in front.
  template <std::size_t Count>
  void add_digits(std::uint32_t number) {
    static_assert(Count % 3 == 0);
    if constexpr (Count > 3) add_digits<Count - 3>(number / 1000);
    std::memcpy(claim(3), digit_triples[number % 1000].data(), 3);
  }

  void flush();

 private:
  static constexpr auto digit_triples = [] {
    std::array<std::array<char, 3>, 1000> triples{};
    const auto digit = [](std::size_t value) { return static_cast<char>('0' + value % 10); };
    for (std::size_t number = 0; number < triples.size(); ++number) {
      triples[number] = {digit(number / 100), digit(number / 10), digit(number)};
    }
    return triples;
  }();

  static constexpr std::size_t capacity = 64 << 10;
  // Below this, a piece of its own costs the kernel more than copying costs us.
  static constexpr std::size_t shortest_piece = 160;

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
