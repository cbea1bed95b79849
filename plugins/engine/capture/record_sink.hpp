#pragma once

#include "capture/build_id_collector.hpp"
#include "capture/output_file.hpp"
#include "perfdata/event_index.hpp"
#include "perfdata/writer.hpp"

namespace perfhost::capture {

struct Totals {
  std::uint64_t samples = 0;
  std::uint64_t lost_samples = 0;
  std::uint64_t bytes = 0;
  std::uint64_t nanoseconds = 0;  // From the first sample to the last.
};

// What is done with the build ids of mapped files. Each step includes the one before.
enum class BuildIds { ignored, listed, cached };

// Writes records, and notes what the end of the file must say about them.
class RecordSink {
 public:
  RecordSink(const kernel::Machine& machine, OutputFile& output,
             std::span<const perfdata::Event> events, perfdata::Features features,
             BuildIds build_ids);

  void write(std::string_view records);
  void end_round() { writer_.end_round(); }
  Totals finish();
  std::vector<perfdata::BuildId> sampled_builds() { return build_ids_.sampled(); }

 private:
  void observe(kernel::Record record);
  void note_sample(kernel::Record sample);

  bool is_stream_;
  BuildIds build_id_use_;
  perfdata::Writer writer_;
  perfdata::EventIndex events_;
  BuildIdCollector build_ids_;
  Totals totals_;
  std::uint64_t first_time_ = UINT64_MAX;
  std::uint64_t last_time_ = 0;
};

}  // namespace perfhost::capture
