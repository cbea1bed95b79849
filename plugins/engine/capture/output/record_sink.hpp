#pragma once

#include <mutex>

#include "engine/capture/output/build_id_collector.hpp"
#include "engine/capture/output/earlier_recording.hpp"
#include "engine/capture/output/output_file.hpp"
#include "engine/capture/output/sample_notes.hpp"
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
  std::uint64_t plain_bytes = 0;  // These two are of the records, before and after compression.
  std::uint64_t packed_bytes = 0;
};

// What is done with the build ids of mapped files. Each step includes the one before.
enum class BuildIds { ignored, listed, cached, all_cached };

// Writes records, and notes what the end of the file must say about them. Any thread may write.
class RecordSink {
 public:
  RecordSink(const kernel::Machine& machine, OutputFile& output,
             std::span<const events::Event> events, perfdata::Features features, BuildIds build_ids,
             int compression_level, bool has_many_writers);

  void start_with(const EarlierRecording& earlier);

  void write(std::string_view records);
  void write_trace(std::string_view record, std::string_view trace);
  void end_round();
  void add_loss(const events::Event& event, std::uint64_t count, std::uint16_t label);
  void add_to_jit_log(std::string_view frames);
  void carry(perfdata::Feature feature, std::string_view bytes);  // In a pipe.
  std::uint64_t size() const;

  // The rest is for when no other thread writes.
  const Totals& totals() const { return totals_; }
  std::vector<UnidentifiedCode::File> sampled_unidentified_code() {
    return unidentified_.sampled(all_notes().addresses);
  }
  Totals finish();
  std::vector<perfdata::BuildId> sampled_builds();

 private:
  // What a thread needs while it writes.
  struct Desk {
    SampleNotes notes;
    std::optional<perfdata::Compressor> compressor;
  };

  std::unique_ptr<Desk> take_desk();
  void observe(kernel::Record record);
  SampleNotes& all_notes();
  perfdata::Features with_compression(perfdata::Features features) const;

  bool is_stream_;
  BuildIds build_id_use_;
  int compression_level_;
  bool has_many_writers_;
  std::uint64_t plain_bytes_ = 0;
  std::uint64_t packed_bytes_ = 0;
  mutable std::mutex mutex_;
  perfdata::Writer writer_;
  std::map<std::string, std::string, std::less<>> earlier_build_ids_;
  perfdata::EventIndex events_;
  BuildIdCollector build_ids_;
  UnidentifiedCode unidentified_;
  std::string jit_log_;  // For a pipe, only its start.
  perfdata::TraceIndex traces_;
  Totals totals_;
  std::vector<std::unique_ptr<Desk>> desks_;  // Those that are free.
  SampleNotes notes_;
};

}  // namespace perfhost::capture
