#pragma once

#include "engine/capture/count/measurement.hpp"
#include "engine/perfdata/writer.hpp"

namespace perfhost::counts {

// Writes counts into a recording, as `perf stat record` does.
class StatWriter {
 public:
  StatWriter(kernel::FileDescriptor output, perfdata::Writer::Layout layout, const Setup& setup,
             perfdata::Features features, Aggregation aggregation,
             std::chrono::milliseconds interval);

  void write(const Round& round, bool is_last);
  void finish() { writer_.finish(); }

 private:
  void write_maps(const Setup& setup);

  perfdata::Writer writer_;
  std::vector<std::vector<kernel::Site>> sites_;  // For each event.
  std::map<int, std::uint32_t> thread_numbers_;   // By id: its place in the file's list of threads.
};

}  // namespace perfhost::counts
