#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string_view>

namespace perfhost {

// Takes text such as that of procfs apart, from the left.
class TextScanner {
 public:
  explicit TextScanner(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }

  // What is left, without blanks in front.
  std::string_view rest() {
    while (!rest_.empty() && is_blank(rest_.front())) rest_.remove_prefix(1);
    return rest_;
  }

  // The text before the delimiter, which is passed over.
  std::string_view until(char delimiter) {
    const auto piece = rest_.substr(0, rest_.find(delimiter));
    rest_.remove_prefix(std::min(rest_.size(), piece.size() + 1));
    return piece;
  }

  std::string_view line() { return until('\n'); }

  std::string_view word() {
    const auto text = rest();
    const auto length =
        static_cast<std::size_t>(std::ranges::find_if(text, is_blank) - text.begin());
    rest_.remove_prefix(length);
    return text.substr(0, length);
  }

  // 0 if there is none. Also passes over one delimiter after the number.
  std::uint64_t number(int base = 10) {
    if (rest().starts_with("0x") && base == 16) rest_.remove_prefix(2);
    std::uint64_t value = 0;
    const char* end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, base).ptr;
    rest_.remove_prefix(std::min(rest_.size(), static_cast<std::size_t>(end - rest_.data()) + 1));
    return value;
  }

 private:
  static bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\n'; }

  std::string_view rest_;
};

// The value in a line "KEY : value", as in cpuinfo, meminfo and status. Empty if there is none.
inline std::string_view find_field(std::string_view text, std::string_view key) {
  for (TextScanner lines(text); !lines.done();) {
    TextScanner line(lines.line());
    const auto name = line.until(':');
    if (name.substr(0, name.find_last_not_of(" \t") + 1) == key) return line.rest();
  }
  return {};
}

}  // namespace perfhost
