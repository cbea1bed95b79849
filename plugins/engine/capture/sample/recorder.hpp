#pragma once

#include <perfhost/command.hpp>

#include "engine/capture/output/recording_files.hpp"
#include "engine/capture/sample/sampling_plan.hpp"
#include "engine/capture/sample/throttle.hpp"
#include "engine/capture/sample/trace_request.hpp"
#include "engine/symbols/origin.hpp"

namespace perfhost::capture {

struct RecordRequest {
  SamplingRequest sampling;
  TargetRequest target;
  FileSettings files;
  std::chrono::milliseconds delay{};     // If negative, sampling waits for the control channel.
  std::chrono::milliseconds duration{};  // After the delay. Zero sets no end.
  std::string control;
  std::vector<events::EventRequest> switching_events;  // Each starts a new file, as a signal does.
  std::function<void(const std::string& path)> on_switch;
  // Optional. With overwritten buffers, it is told how much of each file's time they held.
  std::function<void(std::chrono::nanoseconds held, std::chrono::nanoseconds all)> on_overwritten;
  TraceRequest trace;
  symbols::SearchPaths guest_paths;
  std::size_t write_queue_bytes = 0;  // Unless it is 0, another thread compresses and writes.
  bool keeps_names = true;  // Whether the recording holds those that nothing else will keep.
  std::shared_ptr<Throttle> throttle;  // Optional.
};

struct RecordResult {
  std::string path;  // Of the last file.
  Totals totals;
  int exit_status = 0;  // The workload's.
  std::vector<std::string> cache_problems;
  std::shared_ptr<const symbols::HeldFiles> held_files;
  bool has_unidentified_code = false;  // A file has samples in code without a build id.
  std::vector<std::string> losses;     // What to tell the user of them.
  std::vector<perfdata::BuildId> sampled_builds;
  std::uint64_t wakeups = 0;  // To drain the buffers.
};

// Records until the workload or the target ends, or SIGINT, SIGQUIT, SIGTERM or SIGHUP arrives.
// The workload is the invocation's arguments.
RecordResult record(const kernel::Machine& machine, const RecordRequest& request,
                    const Invocation& invocation);

}  // namespace perfhost::capture
