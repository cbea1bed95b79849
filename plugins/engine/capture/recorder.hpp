#pragma once

#include <perfhost/command.hpp>

#include "capture/record_sink.hpp"
#include "capture/sampling_plan.hpp"

namespace perfhost::capture {

struct RecordRequest {
  SamplingRequest sampling;
  TargetRequest target;
  std::string output_path = "perf.data";
  BuildIds build_ids = BuildIds::cached;
};

struct RecordResult {
  Totals totals;
  int exit_status = 0;  // The workload's.
  std::vector<std::string> cache_problems;
};

// Records until the workload or the target ends, or SIGINT, SIGTERM or SIGHUP arrives.
// The workload is the invocation's arguments.
RecordResult record(const kernel::Machine& machine, const RecordRequest& request,
                    const Invocation& invocation);

}  // namespace perfhost::capture
