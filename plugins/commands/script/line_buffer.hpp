#pragma once

#include <array>
#include <cstring>
#include <perfhost/printer.hpp>
#include <vector>

namespace perfhost::script {

// Collects small pieces for large writes to standard output. A script can run to gigabytes, so
// this stays small enough for the CPU's cache and formats numbers without a format string.
class LineBuffer {
 public:
  void add(std::string_view text) {
    if (text.size() > bytes_.size() - used_) [[unlikely]] {
      flush();
      if (text.size() > bytes_.size()) return write_stdout(text);
    }
    std::memcpy(bytes_.data() + used_, text.data(), text.size());
    used_ += text.size();
  }

  // Right-aligned in at least Width columns.
  template <std::size_t Width, unsigned Base = 10, char Padding = ' '>
  void add_number(std::uint64_t number) {
    std::array<char, 20> digits;
    static_assert(Width <= digits.size());
    digits.fill(Padding);
    std::size_t first = digits.size();
    do {
      digits[--first] = "0123456789abcdef"[number % Base];
      number /= Base;
    } while (number != 0);
    const std::string_view all(digits.data(), digits.size());
    if (first >= digits.size() - Width) [[likely]] {
      add(all.substr(digits.size() - Width));
    } else {
      add(all.substr(first));
    }
  }

  void flush() {
    write_stdout({bytes_.data(), used_});
    used_ = 0;
  }

 private:
  std::vector<char> bytes_ = std::vector<char>(128 << 10);
  std::size_t used_ = 0;
};

}  // namespace perfhost::script
