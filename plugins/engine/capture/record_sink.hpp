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
};

// Writes records, and notes what the end of the file must say about them.
class RecordSink {
 public:
  RecordSink(const kernel::Machine& machine, OutputFile& output,
             std::span<const perfdata::Event> events, perfdata::Features features);

  void write(std::string_view records);
  void end_round() { writer_.end_round(); }
  Totals finish();

 private:
  void observe(kernel::Record record);
  void note_time(kernel::Record sample);

  bool is_stream_;
  perfdata::Writer writer_;
  perfdata::EventIndex events_;
  BuildIdCollector build_ids_;
  Totals totals_;
  std::uint64_t first_time_ = UINT64_MAX;
  std::uint64_t last_time_ = 0;
};

}  // namespace perfhost::capture
