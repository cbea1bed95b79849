#pragma once

#include <array>

#include "engine/base/executor.hpp"
#include "engine/capture/output/recording_files.hpp"
#include "engine/capture/sample/own_samples.hpp"
#include "engine/capture/sample/rewriter.hpp"
#include "engine/capture/sample/ring_groups.hpp"
#include "engine/capture/sample/round.hpp"
#include "engine/capture/sample/time_order.hpp"

namespace perfhost::capture {

// Rewrites rounds if they need it, and writes them. One thread follows the processes, and then all
// take a part each from the buffer to the file.
class RoundWriter {
 public:
  // The rewriter is optional.
  RoundWriter(Rewriter* rewriter, RecordingFiles& files, std::size_t part_count);

  void leave_out_own_samples() { own_samples_.emplace(files_.events()); }  // Before any round.

  // With `now`, by the clock of the records, it holds nothing back. It leaves the round empty.
  void write(Round& round, std::optional<std::uint64_t> now = {});

  // Copying a stack out of its buffer costs more than unwinding it. So while no earlier round
  // waits, this may be called before the parts are drained. Nothing that it does waits for a file.
  RingGroups::Shortcut start_early(Round& round);

 private:
  void play_tracked(Round& round, std::optional<std::uint64_t> now);
  void write_part(Round::Part& part, std::size_t index);
  void write_records(std::string& records);

  Rewriter* rewriter_;
  RecordingFiles& files_;
  std::optional<OwnSamples> own_samples_;
  std::optional<TimeOrder> order_;
  std::vector<Rewriter::Worker> workers_;         // By part.
  std::array<std::uint64_t, 3> settled_times_{};  // Of the last rounds, the latest first.
  Executor executor_{thread_count()};
};

}  // namespace perfhost::capture
