#pragma once

#include <array>
#include <map>

#include "engine/model/batch.hpp"
#include "engine/perfdata/reader.hpp"
#include "frontend/scripting/functions.hpp"

namespace perfhost::script {

struct ContextSwitch {
  bool is_out;
  bool is_forced;
  std::int32_t other_pid = -1;  // The next or the previous. Only a system-wide record says.
  std::int32_t other_tid = -1;

  // None if the record is of another type.
  static std::optional<ContextSwitch> parse(kernel::Record record);
};

// Calls context_switch, throttle, unthrottle, auxtrace_error, stat__EVENT and stat__interval.
class RecordHandlers {
 public:
  // `reader` is null for a source that has no records.
  RecordHandlers(const perfdata::Reader* reader, Functions& functions)
      : reader_(reader), functions_(functions) {}

  void handle(const model::OtherRecord& other);

 private:
  using Reading = std::array<std::uint64_t, 3>;  // The count, and the times enabled and running.
  struct Counter {
    Reading latest{};
    Reading reported{};
  };

  void report_trace_error(const events::TraceError& error);
  void follow_counts(kernel::Record record);
  void report_round(std::uint64_t time);

  const perfdata::Reader* reader_;
  Functions& functions_;
  bool sums_counts_ = true;
  std::vector<std::int32_t> threads_;
  // By event, and then by the thread's place in threads_ and the CPU.
  std::map<std::uint32_t, std::map<std::pair<std::uint32_t, std::int32_t>, Counter>> counters_;
};

}  // namespace perfhost::script
