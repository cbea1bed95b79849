#pragma once

#include <perfhost/filter.hpp>
#include <set>

#include "engine/model/core_types.hpp"
#include "engine/model/names.hpp"
#include "engine/model/sample_source.hpp"
#include "engine/query/time_ranges.hpp"

namespace perfhost::query {

// The names in a list of --comms, --dsos or --symbols. "file://PATH" stands for that file's lines.
std::set<std::string, std::less<>> parse_name_list(std::string_view list);

// Answers for one recording what a Filter lets pass.
class SampleFilter {
 public:
  // Throws UsageError.
  SampleFilter(model::SampleSource& source, const model::CoreTypes& core_types);

  bool narrows_scope() const { return !cpus_.empty() || !times_.empty() || !events_.empty(); }
  bool accepts_event(std::uint32_t event) const {
    return events_.empty() || events_.contains(event);
  }
  bool is_in_scope(std::int32_t cpu, std::uint64_t time) const;

  bool rejects_threads() const { return !comms_.empty() || !pids_.empty() || !tids_.empty(); }
  bool accepts_thread(ThreadId thread) const;

  bool rejects_code() const { return !files_.empty() || !symbols_.empty(); }
  bool accepts_code(LocationId location);

 private:
  const model::Catalog& catalog_;
  model::Names& names_;
  std::set<std::string, std::less<>> comms_, files_, symbols_;
  std::set<std::int32_t> pids_, tids_;
  std::set<std::uint32_t> events_;
  std::vector<int> cpus_;
  std::vector<Range> times_;
  std::vector<std::optional<bool>> verdicts_;  // By location.
};

}  // namespace perfhost::query
