#pragma once

#include <fmt/format.h>

#include <perfhost/printer.hpp>

namespace perfhost::sched {

// Standard output, in large writes.
class Text {
 public:
  void add(std::string_view text) { buffer_.append(text); }
  template <typename First, typename... Others>
  void add(fmt::format_string<const First&, const Others&...> format, const First& first,
           const Others&... others) {
    fmt::format_to(fmt::appender(buffer_), format, first, others...);
  }

  // Like perf, both cut a time off at the microsecond.
  void add_seconds(std::uint64_t nanoseconds, int width) {
    add("{:{}}.{:06}", nanoseconds / 1'000'000'000, width - 7, nanoseconds / 1000 % 1'000'000);
  }
  void add_milliseconds(std::uint64_t nanoseconds, int width) {
    add("{:{}}.{:03} ", nanoseconds / 1'000'000, width - 4, nanoseconds / 1000 % 1000);
  }

  void end_line() {
    buffer_.push_back('\n');
    if (buffer_.size() > 64 << 10) flush();
  }
  void flush() {
    write_stdout({buffer_.data(), buffer_.size()});
    buffer_.clear();
  }

 private:
  fmt::memory_buffer buffer_;
};

}  // namespace perfhost::sched
