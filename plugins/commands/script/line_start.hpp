#pragma once

#include <optional>

#include "abi/sample_layout.hpp"
#include "engine/perfdata/reader.hpp"
#include "frontend/scripting/text.hpp"
#include "sample_style.hpp"

namespace perfhost::script {

// The fields that samples and other records share: who, where and when.
class LineStart {
 public:
  LineStart(const perfdata::Reader* reader, const SampleStyle& style);

  // The type and the bits are of its header, and are needed only for `misc`. The payload is a
  // tracepoint's.
  void add(Text& text, const EventLayout& layout, std::string_view thread_name,
           const kernel::Trailer& origin, std::uint32_t type, std::uint16_t misc_bits,
           std::string_view payload = {});

 private:
  void add_time(Text& text, std::uint64_t nanoseconds);
  void add_time_of_day(Text& text, std::uint64_t nanoseconds) const;
  void add_fraction(Text& text, std::uint64_t nanoseconds) const;

  const SampleStyle& style_;
  std::optional<std::uint64_t> wall_clock_offset_;
  std::uint64_t reference_time_ = 0;  // What relative times count from. 0 until there is one.
};

}  // namespace perfhost::script
