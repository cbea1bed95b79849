// A record is the packets of one sampled operation.
#pragma once

#include <optional>

#include "packet.hpp"

namespace perfhost::spe {

// The bits of an events packet.
enum class Happened : std::uint8_t {
  l1d_access = 2,
  l1d_miss,
  tlb_access,
  tlb_miss,
  misprediction = 7,
  llc_access,
  llc_miss,
  remote_access
};

struct Record {
  enum class Access : std::uint8_t { none, load, store };

  std::uint64_t ip = 0;
  std::uint64_t target = 0;
  std::uint64_t address = 0;
  std::uint64_t physical_address = 0;
  std::uint64_t latency = 0;
  std::uint64_t events = 0;
  Access access = Access::none;
  std::optional<std::uint64_t> source;  // What it means depends on the core.
  std::optional<std::uint64_t> context;
  std::optional<std::uint64_t> ticks;

  bool has(Happened event) const { return (events >> static_cast<int>(event) & 1) != 0; }
};

// Reads one record after another, and finds the next one after damage.
class RecordReader {
 public:
  enum class Outcome : std::uint8_t { record, damage, end };

  RecordReader() = default;
  explicit RecordReader(TraceBytes bytes) : bytes_(bytes) {}

  // A last record that is cut short is the end.
  Outcome next(Record& record);
  // Goes on to the next whole record, for bytes that may start inside one.
  void seek();
  std::size_t offset() const { return offset_; }

 private:
  // Moves `offset` past what it has read.
  Outcome read(std::size_t& offset, Record& record) const;

  TraceBytes bytes_;
  std::size_t offset_ = 0;
};

// Nothing marks where a record starts, so this reads all that come before `from`.
std::size_t find_record(TraceBytes bytes, std::size_t from);

}  // namespace perfhost::spe
