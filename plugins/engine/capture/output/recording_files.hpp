#pragma once

#include <atomic>
#include <chrono>
#include <deque>

#include "engine/capture/output/keeping.hpp"
#include "engine/capture/output/record_sink.hpp"
#include "engine/perfdata/losses.hpp"

namespace perfhost::capture {

class RecentRecords;

struct Rotation {
  bool on_signal = false;
  std::uint64_t bytes = 0;
  std::chrono::seconds time{};

  // "signal", a size such as "100M", a time such as "30s", or a list of those.
  static Rotation parse(std::string_view text);
  bool is_on() const { return on_signal || bytes != 0 || time.count() != 0; }
};

struct FileSettings {
  std::string path = "perf.data";
  bool appends = false;
  int compression_level = 0;
  BuildIds build_ids = BuildIds::cached;
  bool stamps_names = false;  // A finished file is PATH.TIME. Rotation implies it.
  Rotation rotation;
  std::size_t most_files = 0;
  std::uint64_t most_bytes = 0;
  Keeping keeping;

  void check() const;
};

// The one file of a recording, or the series of --switch-output.
class RecordingFiles {
 public:
  RecordingFiles(const kernel::Machine& machine, const FileSettings& settings,
                 std::unique_ptr<OutputFile> first, std::vector<events::Event> events,
                 perfdata::Features features, bool has_many_writers);

  const std::vector<events::Event>& events() const { return events_; }

  // The previous recording stays as it was until this.
  void publish() { output_->publish(); }
  // With `has_many_writers`, several threads may write at once.
  void write(std::string_view records);
  void end_round();
  // Each file then starts with this record, so it must come before all else.
  void announce_trace(std::string info);
  // Another thread may be writing rounds meanwhile.
  void write_trace(std::string_view record, std::string_view trace);

  void add_to_jit_log(std::string_view frames);

  // Any thread may ask these two.
  std::uint64_t current_size() const { return current_size_; }
  std::uint64_t total_size() const { return totals_.bytes + current_size_; }

  // Finishes the current file and gives its name. Then `open_next` may start another.
  std::string close(const perfdata::Losses& in_all);
  void open_next();

  // For --keep. Records and the log of JITs go there instead, and files are made beside this one.
  void divert_to(RecentRecords* recent) { recent_ = recent; }
  std::string stamped_name() const;                                 // It is free.
  std::unique_ptr<RecordSink> make_sink(OutputFile& output) const;  // For any thread.
  void add_to_series(const std::string& path);  // It removes those that are too many.
  void note_sampled(std::span<const perfdata::BuildId> builds);

  bool is_stream() const { return output_->is_stream(); }
  RecordSink& sink() { return *sink_; }  // Only while no other thread writes.
  const Totals& totals() const { return totals_; }
  const std::vector<perfdata::BuildId>& sampled_builds() const { return sampled_builds_; }

 private:
  const kernel::Machine& machine_;
  const FileSettings& settings_;
  std::vector<events::Event> events_;
  perfdata::Features features_;
  bool has_many_writers_;
  bool has_rounds_;
  std::atomic<bool> has_round_ = false;  // Records have been written since the last ended.
  bool is_round_held_ = false;
  std::unique_ptr<OutputFile> output_;
  std::unique_ptr<RecordSink> sink_;
  RecentRecords* recent_ = nullptr;

  std::string trace_info_;
  std::atomic<std::uint64_t> current_size_ = 0;
  Totals totals_;  // Of the files that are closed.
  std::vector<perfdata::BuildId> sampled_builds_;
  std::deque<std::string> kept_;
};

}  // namespace perfhost::capture
