#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>

namespace perfhost::script {

// Text that is copied for every sample. Copying a fixed size takes two instructions rather than a
// call, so it may write this many bytes of junk past its end.
class ShortText {
 public:
  static constexpr std::size_t overrun = 32;

  ShortText() : ShortText("") {}
  explicit ShortText(std::string text) : size_(text.size()), padded_(std::move(text)) {
    padded_.append(overrun, ' ');
  }

  std::size_t size() const { return size_; }

  char* copy_to(char* out) const {
    const std::size_t size = size_;
    if (size <= overrun) [[likely]] {
      std::memcpy(out, padded_.data(), overrun);
    } else {
      std::memcpy(out, padded_.data(), size);
    }
    return out + size;
  }

 private:
  std::size_t size_;
  std::string padded_;
};

// The text of a number that seldom changes from one sample to the next.
class LastText {
 public:
  const ShortText& of(std::uint64_t number, auto format) {
    if (number != number_) [[unlikely]] {
      renew(number, format);
    }
    return text_;
  }

 private:
  [[gnu::noinline]] void renew(std::uint64_t number, auto format) {
    number_ = number;
    text_ = ShortText(format(number));
  }

  std::optional<std::uint64_t> number_;
  ShortText text_;
};

// Writes the lowest digits of the number, with zeros in front.
template <std::size_t Count>
char* put_digits(char* out, std::uint32_t number) {
  static_assert(Count % 3 == 0);
  static constexpr auto triples = [] {
    std::array<std::array<char, 3>, 1000> all{};
    const auto digit = [](std::size_t value) { return static_cast<char>('0' + value % 10); };
    for (std::size_t each = 0; each < all.size(); ++each) {
      all[each] = {digit(each / 100), digit(each / 10), digit(each)};
    }
    return all;
  }();
  if constexpr (Count > 3) out = put_digits<Count - 3>(out, number / 1000);
  std::memcpy(out, triples[number % 1000].data(), 3);
  return out + 3;
}

constexpr std::size_t address_width = 17;

// Writes a blank, and then the address to the right of 16 columns.
inline char* put_address(char* out, std::uint64_t address) {
  static constexpr auto pairs = [] {
    constexpr std::string_view digits = "0123456789abcdef";
    std::array<std::array<char, 2>, 256> all{};
    for (std::size_t each = 0; each < all.size(); ++each)
      all[each] = {digits[each / 16], digits[each % 16]};
    return all;
  }();
  std::memset(out, ' ', address_width);
  char* start = out + address_width;
  for (; address > 0xf; address >>= 8) std::memcpy(start -= 2, pairs[address & 0xff].data(), 2);
  if (address != 0 || start == out + address_width) start[-1] = pairs[address][1];
  return out + address_width;
}

}  // namespace perfhost::script
