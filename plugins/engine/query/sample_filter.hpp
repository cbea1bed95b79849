#pragma once

#include <perfhost/filter.hpp>
#include <set>

#include "engine/model/core_types.hpp"
#include "engine/model/names.hpp"
#include "engine/model/sample_source.hpp"
#include "engine/query/name_choice.hpp"
#include "engine/query/time_ranges.hpp"

namespace perfhost::query {

// The names in a list of --comms, --dsos or --symbols. "file://PATH" stands for that file's lines.
std::set<std::string, std::less<>> parse_name_list(std::string_view list);

// The events that a list names, where "cycles" also means "cycles:u". Throws Error if one is
// absent.
std::set<std::uint32_t> parse_events(std::string_view list, std::span<const events::Event> events,
                                     const model::CoreTypes& core_types);

// Answers for one recording what a Filter lets pass.
class SampleFilter {
 public:
  // What a short name means depends on functions that may be still to come. If they are, this reads
  // the recording once more, and shows the result to `note_functions`.
  using LookAhead = std::function<void()>;

  // Throws UsageError.
  SampleFilter(model::SampleSource& source, const model::CoreTypes& core_types,
               LookAhead look_ahead);

  bool narrows_scope() const { return !cpus_.empty() || !times_.empty() || !events_.empty(); }
  bool accepts_event(std::uint32_t event) const {
    return events_.empty() || events_.contains(event);
  }
  std::span<const Range> times() const { return times_; }  // Empty for all.
  bool is_in_scope(std::int32_t cpu, std::uint64_t time) const;

  bool rejects_threads() const { return !comms_.empty() || !pids_.empty() || !tids_.empty(); }
  bool accepts_thread(ThreadId thread) const;

  bool rejects_code() const { return !files_.empty() || !symbols_.is_empty(); }
  // Throws Error if a name in --symbols fits several functions.
  bool accepts_code(LocationId location);

  const NameChoice& symbols() const { return symbols_; }
  // Takes in those from the symbol `first` on. Returns whether that has changed the choice.
  bool note_functions(const model::Catalog& catalog, model::Names& names, std::size_t first = 0);

 private:
  bool accepts_file(const model::File& file) const;
  void choose_symbols();

  const model::Catalog& catalog_;
  model::Names& names_;
  std::set<std::string, std::less<>> comms_, files_;
  NameChoice symbols_;
  std::size_t noted_symbols_ = 0;
  LookAhead look_ahead_;  // Empty once it has been used.
  std::set<std::int32_t> pids_, tids_;
  std::set<std::uint32_t> events_;
  std::vector<int> cpus_;
  std::vector<Range> times_;
  std::vector<std::optional<bool>> verdicts_;  // By location.
};

}  // namespace perfhost::query
