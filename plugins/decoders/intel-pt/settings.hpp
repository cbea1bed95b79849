#pragma once

#include <intel-pt.h>

#include "decoders/x86/info_words.hpp"

namespace perfhost::pt {

// The words of the info record, after the five that BTS has too.
enum Word : std::uint8_t {
  tsc_mask = 5,
  no_return_compression_mask,
  switch_tracking,
  snapshot_mode,
  per_cpu,
  mtc_mask,  // Old records end before this one.
  mtc_period_mask,
  crystal_numerator,
  crystal_denominator,
  cyc_mask,
  nominal_ratio,
  filter_length,
  filter_text
};

// How a trace was recorded.
struct Settings {
  explicit Settings(const TraceSource& source);

  // libipt's configuration for decoding these bytes.
  pt_config config_for(TraceBytes bytes) const;
  std::string text() const;

  x86::InfoWords words;
  bool has_times = false;
  bool compresses_returns = true;
  bool counts_cycles = false;  // The trace has them, and they are wanted.
  bool has_cycle_threshold = false;

 private:
  pt_config config_{.size = sizeof(pt_config)};
};

}  // namespace perfhost::pt
