#pragma once

#include <queue>

#include "engine/perfdata/reader.hpp"
#include "engine/sources/hardware-trace/player.hpp"
#include "engine/sources/hardware-trace/survey.hpp"

namespace perfhost::hardware_trace {

// What a reader wants of a trace. These are as in ReadSettings.
struct TraceWishes {
  std::string itrace;
  bool prefers_calls = false;
  bool counts_cycles = false;
};

// A recording's records in time order, with samples made from its hardware trace among them.
class TraceMerger {
 public:
  // Adds their events to the reader. Throws with the reason why the trace cannot be decoded.
  TraceMerger(const Host& host, perfdata::Reader& reader, const TraceInfo& info,
              const symbols::Origin& origin, const TraceWishes& wishes);

  // Null if the recording has no trace. The reader and the origin must outlive the result.
  static std::unique_ptr<TraceMerger> open(const Host& host, perfdata::Reader& reader,
                                           const symbols::Origin& origin,
                                           const TraceWishes& wishes);

  // As Reader::next.
  std::span<const TraceItem> next();
  std::vector<std::string> warnings() const;

 private:
  using Waiting = std::pair<std::uint64_t, std::size_t>;  // A player's position and index.

  void play_first(std::uint64_t until);
  void pass_on(const perfdata::TimedRecord& stored);

  perfdata::Reader& reader_;
  Trace trace_;
  ItraceOptions choice_;
  Survey survey_;
  DecodedEvents events_;
  CodeStore code_;
  Context context_{trace_, survey_, code_};
  std::vector<Stream> streams_;
  Scheduler scheduler_;
  SampleBuffer samples_{choice_};
  Playback playback_{context_, choice_, events_, scheduler_, samples_};
  std::deque<Player> players_;
  std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> waiting_;
  std::span<const perfdata::TimedRecord> stored_;  // What is left of the reader's batch.
  bool has_read_all_ = false;
  std::uint64_t collisions_ = 0;
};

}  // namespace perfhost::hardware_trace
