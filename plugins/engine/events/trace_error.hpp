#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "abi/sample_layout.hpp"
#include "support/printable.hpp"

namespace perfhost::events {

// A place where a hardware trace could not be followed.
struct TraceError {
  static constexpr std::uint32_t instruction_trace = 1;  // The only type that perf has.

  std::uint32_t code = 0;
  kernel::Trailer origin;
  std::uint64_t ip = 0;
  std::string message;

  // A line of `script`.
  std::string text() const {
    constexpr std::uint64_t second = 1'000'000'000;
    const auto time = origin.time != 0
                          ? fmt::format("{}.{:09}", origin.time / second, origin.time % second)
                          : "0";
    return fmt::format(
        " instruction trace error type {} time {} cpu {} pid {} tid {} ip {} code {}: {}\n",
        instruction_trace, time, origin.cpu, origin.pid, origin.tid,
        ip != 0 ? fmt::format("{:#x}", ip) : "0", code, printable(message));
  }
};

}  // namespace perfhost::events
