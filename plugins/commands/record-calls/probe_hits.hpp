#pragma once

#include <array>
#include <functional>

#include "call_matcher.hpp"
#include "engine/perfdata/reader.hpp"
#include "engine/tracepoints/tracepoints.hpp"

namespace perfhost::calls {

// Reads a recording of the probes of a ProbePlan, once.
class ProbeHits {
 public:
  ProbeHits(const std::string& path, const std::string& group);

  const perfdata::Reader& reader() const { return reader_; }
  std::uint32_t entry_index() const { return entry_.index; }  // Among the events.
  std::uint32_t exit_index() const { return exit_.index; }

  using OnHit = std::function<void(const Hit&, std::int32_t cpu)>;
  using OnOther = std::function<void(kernel::Record, std::uint64_t time)>;
  void play(const OnHit& on_hit, const OnOther& on_other);

  // The times in which hits may have been lost.
  Periods find_gaps();

 private:
  struct ProbeEvent {
    std::uint32_t index = perfdata::EventIndex::unknown;
    std::array<const tracepoints::Field*, 5> fields{};
  };

  ProbeEvent find_event(const std::string& group, std::string_view name);

  perfdata::Reader reader_;
  tracepoints::Tracepoints tracepoints_;
  ProbeEvent entry_;
  ProbeEvent exit_;
};

}  // namespace perfhost::calls
