#pragma once

#include <queue>

#include "engine/sources/hardware-trace/player.hpp"
#include "engine/sources/hardware-trace/survey.hpp"
#include "engine/perfdata/reader.hpp"

namespace perfhost::decoding {

struct Request {
  std::string itrace;  // Empty for the default.
  bool prefers_calls = false;
  std::size_t threads = 1;
  CodeMapper mapper;
};

// A recording's records in time order, with samples made from its hardware trace among them.
class DecodedRecords {
 public:
  // Adds their events to the reader. Throws with the reason why the trace cannot be decoded.
  DecodedRecords(const Host& host, perfdata::Reader& reader, const TraceInfo& info,
                 const Request& request);

  // As Reader::next.
  std::span<const perfdata::TimedRecord> next();
  std::vector<std::string> warnings() const;

 private:
  using Waiting = std::pair<std::uint64_t, std::size_t>;  // A player's position and index.

  void play_first(std::uint64_t until);
  void pass_on(const perfdata::TimedRecord& stored);

  perfdata::Reader& reader_;
  Trace trace_;
  Choice choice_;
  Survey survey_;
  DecodedEvents events_;
  CodeStore code_;
  Context context_{trace_, survey_.history, code_};
  std::vector<Stream> streams_;
  Scheduler scheduler_;
  RecordWriter writer_{choice_};
  Stage stage_{context_, choice_, events_, scheduler_, writer_};
  std::deque<Player> players_;
  std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> waiting_;
  std::span<const perfdata::TimedRecord> stored_;  // What is left of the reader's batch.
  bool has_read_all_ = false;
};

}  // namespace perfhost::decoding
