#pragma once

#include <fmt/format.h>

#include <concepts>
#include <functional>
#include <perfhost/format.hpp>
#include <utility>

namespace perfhost::samples {

// A whole number divided by a power of ten, as nanoseconds are to give milliseconds.
struct Decimal {
  std::uint64_t number;
  std::size_t places;
};

// Gathers text and whole numbers, and hands them on in large pieces. Call `flush` last.
class TextWriter {
 public:
  using Sink = std::function<void(std::string_view)>;

  explicit TextWriter(Sink sink) : sink_(std::move(sink)) {}
  explicit TextWriter(const Output& output)
      : sink_([output](std::string_view bytes) { output.write(bytes); }) {}

  template <typename... Pieces>
  void operator()(const Pieces&... pieces) {
    (add(pieces), ...);
  }

  // Writes each item, with commas between.
  void list(const auto& items, const auto& write_item) {
    bool is_first = true;
    for (const auto& item : items) {
      if (!std::exchange(is_first, false)) add(',');
      write_item(item);
    }
  }
  void list(const auto& items) {
    list(items, [this](const auto& item) { this->add(item); });
  }

  void flush() { sink_({buffer_.data(), std::exchange(used_, 0)}); }

 private:
  static constexpr std::size_t capacity = std::size_t{1} << 18;

  void add(std::string_view text) {
    if (text.size() > capacity - used_) [[unlikely]] {
      flush();
      if (text.size() > capacity) return sink_(text);
    }
    used_ += text.copy(buffer_.data() + used_, text.size());
  }
  void add(char letter) { add(std::string_view(&letter, 1)); }
  void add(std::integral auto number) {
    const fmt::format_int digits(number);
    add(std::string_view(digits.data(), digits.size()));
  }
  void add(Decimal decimal) {
    const fmt::format_int formatted(decimal.number);
    const std::string_view digits(formatted.data(), formatted.size());
    const std::size_t whole = digits.size() - std::min(digits.size(), decimal.places);
    (*this)(whole != 0 ? digits.substr(0, whole) : "0", '.');
    for (std::size_t count = digits.size(); count < decimal.places; ++count) add('0');
    add(digits.substr(whole));
  }

  Sink sink_;
  std::vector<char> buffer_ = std::vector<char>(capacity);
  std::size_t used_ = 0;
};

}  // namespace perfhost::samples
