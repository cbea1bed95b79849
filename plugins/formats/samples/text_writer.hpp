#pragma once

#include <fmt/format.h>

#include <concepts>
#include <functional>
#include <perfhost/format.hpp>
#include <utility>

namespace perfhost::samples {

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

  Sink sink_;
  std::vector<char> buffer_ = std::vector<char>(capacity);
  std::size_t used_ = 0;
};

}  // namespace perfhost::samples
