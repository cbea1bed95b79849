#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "abi/bytes.hpp"
#include "support/text_scanner.hpp"

namespace perfhost::tracepoints {

// What a recording says of its tracepoints, as the text that tracefs had.
struct TracingData {
  struct Tracepoint {
    std::string system;
    std::string name;
    std::string format;
  };

  kernel::ByteOrder order = kernel::ByteOrder::native;
  int long_size = sizeof(long);
  std::uint32_t page_size = 0;
  std::map<std::uint64_t, Tracepoint> tracepoints;  // By id, which is the config of their events.
  std::string kernel_symbols;                       // Only old recordings have them.
  std::string kernel_strings;
  std::string thread_names;

  void add(std::string_view system, std::string_view format);
};

inline void TracingData::add(std::string_view system, std::string_view format) {
  TextScanner lines(format);
  if (lines.until(' ') != "name:") return;
  const auto name = lines.line();
  if (lines.until(' ') != "ID:") return;
  tracepoints[lines.number(10)] = {std::string(system), std::string(name), std::string(format)};
}

}  // namespace perfhost::tracepoints
