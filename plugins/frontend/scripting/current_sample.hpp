#pragma once

#include <optional>

#include "engine/query/recording.hpp"
#include "engine/sources/perf/perf_source.hpp"
#include "frontend/scripting/instruction_reader.hpp"

namespace perfhost::script {

// An address in a process, and what is known to be there.
struct Place {
  std::uint64_t address;
  LocationId location;
  std::uint64_t offset;         // In the terms of the symbol's start.
  const model::File* file;      // Null if nothing is mapped there.
  const model::Symbol* symbol;  // Null if it has no name. Else the function that holds the code.
  std::string_view name;        // That function's, or that of one inlined in it.
  bool in_kernel;
};

// As scripts and filters know a file: a module by its short name, and any other by its path.
const std::string& script_name_of(const model::File& file);
std::string build_id_text(const model::File& file);

// The sample that a script or a filter is looking at, with all that it may ask. Nothing is worked
// out before it is asked for.
class CurrentSample {
 public:
  explicit CurrentSample(query::Recording& recording) : recording_(recording) {}

  void move_to(const model::Batch& batch, std::uint32_t row);
  void leave() { batch_ = nullptr; }
  explicit operator bool() const { return batch_ != nullptr; }

  query::Recording& recording() const { return recording_; }
  const model::Batch& batch() const { return *batch_; }
  const model::Details& details() const { return batch_->details; }
  std::uint32_t row() const { return row_; }

  std::uint32_t event_id() const { return batch_->event[row_]; }
  const events::Event& event() const { return recording_.events()[event_id()]; }
  const model::Thread& thread() const { return recording_.catalog().threads[batch_->thread[row_]]; }
  std::uint64_t ip() const { return batch_->ip[row_]; }
  std::uint64_t time() const { return batch_->time[row_]; }
  std::uint64_t period() const { return batch_->period[row_]; }
  std::int32_t cpu() const { return batch_->cpu[row_]; }
  std::string_view payload() const { return view(details().payload[row_]); }
  std::uint64_t data_source() const;
  std::uint32_t flow() const { return details().flow[row_]; }

  // Nothing for a sample that the kernel did not write.
  std::optional<kernel::Record> record() const;
  std::uint16_t misc() const;  // As in its header.
  kernel::SampleTail tail() const;
  // In a group that its leader samples, the record is laid out as the leader's.
  const perf_event_attr& record_attributes() const;
  const kernel::SampleLayout& layout() const;  // Only if it has a record.
  std::uint64_t id() const;                    // Both are all ones if they were not recorded.
  std::uint64_t stream_id() const;

  Place code() { return place(batch_->location[row_], ip()); }
  // What `addr` points to, for the events where that is a place in the process.
  bool has_target() const;
  std::optional<Place> target();
  Place locate(std::uint64_t address);
  Place place(LocationId location, std::uint64_t address);
  // Innermost first. Valid until the next call.
  std::span<const Place> frames();

  std::pair<std::uint64_t, std::uint64_t> mapped_range(const Place& place);
  std::uint8_t binding(const Place& place);  // An STB_* of <elf.h>.
  std::string_view instruction();            // Empty if it cannot be read.
  symbols::SourceLine source_line();

 private:
  const model::Process& process() const;
  std::uint64_t address_of(LocationId location);

  query::Recording& recording_;
  const perfdata::Reader* reader_ = sources::reader_of(recording_.source());
  const model::Batch* batch_ = nullptr;
  std::uint32_t row_ = 0;
  std::uint32_t owner_ = 0;  // The event that wrote the record.
  std::vector<Place> frames_;
  std::vector<std::optional<std::uint8_t>> bindings_;  // By symbol.
  // By location: its address, in the address space of that version.
  std::vector<std::pair<std::uint32_t, std::uint64_t>> addresses_;
  std::optional<InstructionReader> instructions_;
};

}  // namespace perfhost::script
