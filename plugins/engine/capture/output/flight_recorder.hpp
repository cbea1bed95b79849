#pragma once

#include <future>

#include "engine/base/executor.hpp"
#include "engine/capture/open/supervisor.hpp"
#include "engine/capture/output/call_watch.hpp"
#include "engine/capture/output/recent_records.hpp"
#include "engine/capture/output/recording_files.hpp"

namespace perfhost::capture {

// `record --keep`: diverts what would go to the files into memory, and writes the end of that when
// there is a reason. Another thread writes, so the buffers are drained meanwhile.
class FlightRecorder {
 public:
  struct Hooks {
    std::function<bool(std::int32_t pid)> is_recorded;
    std::function<void()> flush;  // Writes all that has happened so far to the files.
    std::function<void(const std::string& path, bool has_unidentified_code)> on_written;
    Warn warn;
  };

  // `entries` are those of the function, if there is one.
  FlightRecorder(const kernel::Machine& machine, const Keeping& keeping, RecordingFiles& files,
                 std::span<const FunctionEntries> entries, Hooks hooks);
  FlightRecorder(const FlightRecorder&) = delete;
  FlightRecorder& operator=(const FlightRecorder&) = delete;
  ~FlightRecorder();

  // Call this after each wait. While it is busy, the waits must be short.
  void attend(bool was_signalled);
  bool is_busy() const { return calls_ || writing_.valid(); }

  void note_end();  // As soon as sampling has stopped.
  // Once all is flushed: fills the last file, and gives the losses that it is to own up to.
  perfdata::Losses finish(const perfdata::Losses& in_all);

 private:
  struct Written {
    std::string path;
    std::vector<perfdata::BuildId> sampled_builds;
    bool has_unidentified_code = false;
  };

  void note_calls();
  void ask_from(std::uint64_t start);
  std::uint64_t start_for(std::uint64_t end) const;
  Excerpt take_excerpt(std::uint64_t start, std::uint64_t end) const;
  void start_writing(std::uint64_t end);
  void finish_writing();

  const Keeping& keeping_;
  RecordingFiles& files_;
  Hooks hooks_;
  RecentRecords recent_;
  std::optional<CallWatch> calls_;
  std::optional<std::uint64_t> asked_start_;   // Of the next file.
  std::optional<std::uint64_t> called_start_;  // Likewise, for a call that has to wait.
  std::uint64_t last_write_for_call_ = 0;
  std::uint64_t end_ = 0;
  Written written_;
  std::future<void> writing_;
  Executor executor_{1};
};

}  // namespace perfhost::capture
