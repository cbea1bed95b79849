#pragma once

#include "engine/capture/output/build_id_collector.hpp"
#include "engine/capture/output/earlier_recording.hpp"
#include "engine/capture/output/output_file.hpp"
#include "engine/capture/output/unidentified_code.hpp"
#include "engine/perfdata/compressor.hpp"
#include "engine/perfdata/event_index.hpp"
#include "engine/perfdata/trace_index.hpp"
#include "engine/perfdata/writer.hpp"

namespace perfhost::capture {

struct Totals {
  std::uint64_t samples = 0;
  std::uint64_t lost_samples = 0;
  std::uint64_t lost_others = 0;
  std::uint64_t bytes = 0;
  std::uint64_t nanoseconds = 0;  // From the first sample to the last.
};

// What is done with the build ids of mapped files. Each step includes the one before.
enum class BuildIds { ignored, listed, cached };

// Writes records, and notes what the end of the file must say about them.
class RecordSink {
 public:
  RecordSink(const kernel::Machine& machine, OutputFile& output,
             std::span<const events::Event> events, perfdata::Features features, BuildIds build_ids,
             int compression_level);

  void start_with(const EarlierRecording& earlier);

  void write(std::string_view records);
  void write_trace(std::string_view record, std::string_view trace);
  void end_round() { writer_.end_round(); }
  void add_loss(const events::Event& event, std::uint64_t count, std::uint16_t label);
  void add_to_jit_log(std::string_view frames);
  void carry(perfdata::Feature feature, std::string_view bytes);  // In a pipe.
  std::uint64_t size() const { return writer_.size(); }
  const Totals& totals() const { return totals_; }
  const UnidentifiedCode& unidentified_code() const { return unidentified_; }
  Totals finish();
  std::vector<perfdata::BuildId> sampled_builds();

 private:
  void observe(kernel::Record record);
  void note_sample(kernel::Record sample);

  bool is_stream_;
  BuildIds build_id_use_;
  std::optional<perfdata::Compressor> compressor_;
  perfdata::Writer writer_;
  std::map<std::string, std::string, std::less<>> earlier_build_ids_;
  perfdata::EventIndex events_;
  BuildIdCollector build_ids_;
  UnidentifiedCode unidentified_;
  std::string jit_log_;  // For a pipe, only its start.
  perfdata::TraceIndex traces_;
  Totals totals_;
  std::uint64_t first_time_ = UINT64_MAX;
  std::uint64_t last_time_ = 0;
};

}  // namespace perfhost::capture
