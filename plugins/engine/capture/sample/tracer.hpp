#pragma once

#include "engine/capture/output/recording_files.hpp"
#include "engine/capture/sample/sampler.hpp"
#include "engine/capture/sample/trace_request.hpp"
#include "perf/trace_ring.hpp"

namespace perfhost::capture {

// Copies a hardware trace from its rings into the recording.
class Tracer {
 public:
  // Maps the rings, and starts the recording with the info record.
  Tracer(const TraceRequest& request, const Sampler& sampler, RecordingFiles& files, Warn warn);

  // Whether the event is meant to be on.
  void set_running(bool is_running) { is_running_ = is_running; }
  void drain();
  void take_snapshot();
  // Call this once the event is stopped for good.
  void finish();

 private:
  struct Ring {
    std::vector<Sampler::Writer> writers;
    std::unique_ptr<kernel::TraceRing> area;
  };

  void map_rings();
  std::string make_info(const events::EventRequest& event) const;
  void write(const Ring& ring, kernel::TraceRing::Data data);
  void resume(const Ring& ring) const;

  const TraceRequest& request_;
  RecordingFiles& files_;
  Warn warn_;
  std::vector<Ring> rings_;
  bool is_running_ = false;
  bool has_snapshot_ = false;
};

}  // namespace perfhost::capture
