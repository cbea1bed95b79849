#pragma once

#include "engine/capture/sample/recorder.hpp"
#include "selection.hpp"

namespace perfhost::trace {

// What `trace` and `trace record` ask of the kernel.
struct CaptureOptions {
  capture::RecordRequest request;
  bool with_paths = true;  // From tracepoints.
  std::string why_no_bpf = "only a live trace uses it";
  std::string cgroup;

  void declare(Options& options, Selection& selection);
  bool is_for_whole_cpus(const Invocation& invocation) const;
  // `wants` says which calls to capture. Gives the number of tracepoints that the user named, which
  // come first.
  std::size_t choose_events(const Host& host, const Selection& selection, const CallTable& table,
                            const std::function<bool(const CallType&)>& wants);
};

}  // namespace perfhost::trace
