#pragma once

#include <fmt/compile.h>
#include <fmt/format.h>

#include <string_view>

namespace perfhost::script {

// A part of a line that is being put together.
class Text {
 public:
  void add(std::string_view piece) { bytes_.append(piece); }
  void add(const auto& layout, const auto& first, const auto&... rest) {
    fmt::format_to(fmt::appender(bytes_), layout, first, rest...);
  }

  // Valid until the next addition, which starts a new text.
  std::string_view take() {
    const std::string_view whole(bytes_.data(), bytes_.size());
    bytes_.clear();
    return whole;
  }

 private:
  fmt::memory_buffer bytes_;
};

}  // namespace perfhost::script
