#pragma once

#include <perfhost/decoder.h>

#include <memory>
#include <optional>
#include <perfhost/host.hpp>

#include "system/machine.hpp"

namespace perfhost::hardware_trace {
struct Decoder;
}

namespace perfhost::capture {

struct RecordRequest;

// How to record a hardware trace, if an event makes one.
struct TraceRequest {
  std::optional<std::size_t> pages;
  bool takes_snapshots = false;
  bool takes_last_snapshot = false;
  std::size_t snapshot_bytes = SIZE_MAX;
  std::size_t sample_bytes = 0;  // How much of its end each sample of its group keeps, if any.

  // `plan_trace` fills these in.
  std::shared_ptr<const hardware_trace::Decoder> decoder;  // Null if no event makes a trace.
  std::size_t event = 0;
  std::string pmu_folder;
  bool is_per_cpu = false;

  bool is_drained() const { return !takes_snapshots && sample_bytes == 0; }
  perfhost_trace_setup setup(std::uint64_t given_config) const;
};

// Finds the event whose PMU has a decoder, if any, and makes the request fit for it. Throws if that
// cannot be done.
void plan_trace(const Host& host, const kernel::Machine& machine, RecordRequest& request);

}  // namespace perfhost::capture
