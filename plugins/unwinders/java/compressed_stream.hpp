#pragma once

#include "unwinders/java/layout.hpp"

namespace perfhost::java {

// Numbers in UNSIGNED5, the coding of line tables and scopes.
class CompressedStream {
 public:
  CompressedStream(const Layout& layout, std::string_view bytes, std::size_t position = 0)
      : bytes_(bytes), position_(position), excluded_(layout.excludes_zero_bytes() ? 1 : 0) {}

  std::uint8_t byte() { return field<std::uint8_t>(bytes_, position_++); }

  std::uint32_t number() {
    constexpr std::uint32_t first_that_goes_on = 192;
    std::uint32_t sum = 0;
    for (int shift = 0;; shift += 6) {
      const std::uint32_t digit = byte();
      sum += (digit - excluded_) << shift;
      if (digit < first_that_goes_on || shift == 24) return sum;
    }
  }

  // In two's complement, to be added to an unsigned number.
  std::uint32_t difference() {
    const std::uint32_t coded = number();
    return (coded >> 1) ^ (0 - (coded & 1));
  }

 private:
  std::string_view bytes_;
  std::size_t position_;
  std::uint32_t excluded_;
};

}  // namespace perfhost::java
