#pragma once

#include <string>

#include "abi/sample_layout.hpp"

namespace perfhost::perfdata {

// An AUXTRACE_ERROR record: a place where a hardware trace could not be followed.
struct TraceError {
  std::uint32_t code = 0;
  kernel::Trailer origin;
  std::uint64_t ip = 0;
  std::string_view message;

  static TraceError parse(kernel::Record record);  // Throws MalformedData.
  std::string record() const;
  std::string text() const;  // A line of `script`.
};

}  // namespace perfhost::perfdata
