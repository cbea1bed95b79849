#pragma once

#include <perfhost/analysis.h>
#include <perfhost/capture.h>

#include <memory>
#include <perfhost/host.hpp>

#include "engine/query/recording.hpp"

// What the SDK's handle stands for.
struct perfhost_recording {
  virtual ~perfhost_recording() = default;

  virtual perfhost::query::Recording& get() = 0;
  virtual int exit_status() const { return 0; }

  void conclude() {
    if (!std::exchange(is_concluded, true)) get().conclude();
  }

  bool is_concluded = false;
  bool wants_sums = false;
  bool was_read = false;
};

namespace perfhost::services {

model::ReadSettings settings_for(const Host& host, const perfhost_open_request& request);

perfhost_status group(perfhost_recording* self, const perfhost_group_request* request,
                      void* visitor, perfhost_status (*visit)(void*, const perfhost_table*));
perfhost_status group_measured(perfhost_recording* self, const perfhost_group_request* request,
                               const perfhost_measured_samples* samples, void* visitor,
                               perfhost_status (*visit)(void*, const perfhost_table*));

perfhost_status sample(const perfhost_host* host, const perfhost_sampling_request* request,
                       const perfhost_open_request* reading, perfhost_recording** opened);
perfhost_status open_counters(const perfhost_host* host, const char* events,
                              const perfhost_target* target, perfhost_counters** opened);
perfhost_status read_counters(perfhost_counters* counters, void* visitor,
                              perfhost_status (*visit)(void*, const perfhost_count*));
void close_counters(perfhost_counters* counters);

}  // namespace perfhost::services
