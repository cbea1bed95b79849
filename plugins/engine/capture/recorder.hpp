#pragma once

#include "capture/record_sink.hpp"
#include "capture/sampling_plan.hpp"

namespace perfhost::capture {

struct RecordRequest {
  SamplingRequest sampling;
  TargetRequest target;
  std::vector<std::string> workload;
  std::string output_path = "perf.data";
  std::string tool_version;
  std::vector<std::string> command_line;
};

struct RecordResult {
  Totals totals;
  int exit_status = 0;  // The workload's.
};

// Records until the workload or the target ends, or SIGINT, SIGTERM or SIGHUP arrives.
RecordResult record(const kernel::Machine& machine, const RecordRequest& request, const Warn& warn);

}  // namespace perfhost::capture
