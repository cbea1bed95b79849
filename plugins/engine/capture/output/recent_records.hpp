#pragma once

#include <deque>
#include <mutex>

#include "engine/capture/output/excerpt.hpp"
#include "engine/capture/output/keeping.hpp"
#include "engine/capture/output/past_state.hpp"
#include "engine/perfdata/losses.hpp"

namespace perfhost::capture {

// Takes the place of a file, and holds the last of what is written to it. Any thread may call.
class RecentRecords {
 public:
  RecentRecords(const kernel::Machine& machine, std::span<const events::Event> events,
                const Keeping& keeping);

  void write(std::string_view records);
  void end_round();
  void add_to_jit_log(std::string_view frames);

  std::uint64_t now() const;  // By the clock of the records.
  // From that time on, or from as soon after it as nothing has been dropped.
  Excerpt excerpt(std::uint64_t start) const;
  perfdata::Losses reported_losses() const;  // In all that was ever written.

 private:
  // One or more rounds. It is held and dropped as a whole.
  struct Block {
    std::shared_ptr<const std::string> records;
    std::uint64_t latest_time;
  };
  struct LoggedJit {
    std::string frames;
    std::uint64_t last_news = 0;
  };

  void drop_oldest();

  perf_event_attr attributes_;
  const Keeping& keeping_;
  perfdata::EventIndex events_;

  mutable std::mutex mutex_;
  std::string open_;  // The next block.
  std::uint64_t latest_time_ = 0;
  std::deque<Block> blocks_;
  std::uint64_t bytes_ = 0;  // Of the blocks.
  std::uint64_t dropped_until_ = 0;
  bool was_dropped_early_ = false;
  // Of dropped blocks. The first block that is held may still have earlier ones.
  std::multimap<std::uint64_t, std::string> unplayed_;
  PastState past_;
  std::map<std::int32_t, LoggedJit> jits_;  // By pid.
  perfdata::Losses losses_;
};

}  // namespace perfhost::capture
