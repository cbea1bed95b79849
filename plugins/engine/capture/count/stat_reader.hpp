#pragma once

#include "engine/capture/count/measurement.hpp"
#include "engine/perfdata/reader.hpp"

namespace perfhost::counts {

struct StatRecording {
  Setup setup;
  Aggregation aggregation = Aggregation::whole;
  bool has_intervals = false;
  std::string command_line;
  std::vector<Round> rounds;  // At least one.
  std::vector<std::string> warnings;
};

// Follows the records of `stat record`, one at a time.
class RoundReader {
 public:
  explicit RoundReader(const perfdata::Reader& reader) : reader_(reader) {}

  // True if the record ends a round. Throws MalformedData.
  bool play(kernel::Record record);

  const Round& round() const { return round_; }
  // The settings, the threads and the sites so far. It keeps no rounds.
  StatRecording& recording() { return recording_; }
  const StatRecording& recording() const { return recording_; }

 private:
  void play_reading(kernel::ByteReader& body);

  const perfdata::Reader& reader_;
  StatRecording recording_;
  std::vector<int> threads_;
  std::map<std::tuple<std::uint32_t, int, std::uint32_t>, std::size_t> site_numbers_;
  Round round_;
};

// Reads what perfhost's or perf's `stat record` wrote, up to any damage.
StatRecording read_stat_recording(perfdata::Input input);

}  // namespace perfhost::counts
