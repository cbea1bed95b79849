#pragma once

#include <map>

#include "data_source.hpp"

namespace perfhost::spe {

// The bits of the event's config that matter here.
constexpr std::uint64_t timestamps_bit = 1;
constexpr std::uint64_t physical_addresses_bit = 2;

// How a trace was recorded. The first version of the info record has the PMU's type, and whether
// each CPU has a buffer. The second, from perf 6.13, has a header and then a part for each CPU.
class Settings {
 public:
  // Throws if the info record is damaged.
  explicit Settings(const TraceSource& source);

  TraceTraits traits() const;
  std::string info_text() const { return text_; }
  // A CPU of -1 is any of them.
  Encoding encoding_on(std::int32_t cpu) const;

 private:
  void read_second_version(std::span<const std::uint64_t> words);
  void read_cpu(std::span<const std::uint64_t> words);

  std::uint32_t pmu_type_ = 0;
  bool has_times_ = false;
  perfhost_trace_clock clock_;
  std::map<std::uint64_t, Encoding> encodings_;  // By CPU.
  Encoding common_encoding_ = Encoding::unknown;
  std::string text_;
};

}  // namespace perfhost::spe
