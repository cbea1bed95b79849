#pragma once

#include <perfhost/stack_filter.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <perfhost/host.hpp>
#include <vector>

#include "engine/model/batch.hpp"
#include "engine/model/names.hpp"
#include "engine/model/sample_source.hpp"

namespace perfhost::query {

class Recording;

// The stack filter plugins at work on one recording. They see each distinct stack once.
class StackFilters {
 public:
  explicit StackFilters(Recording& recording);

  // Rewrites the stacks, and marks the samples that are dropped as rejected.
  void apply(model::Batch& batch);

 private:
  struct Filter {
    explicit Filter(Loaded<perfhost_stack_filter> loaded) : plugin(std::move(loaded)) {}
    Filter(const Filter&) = delete;
    Filter& operator=(const Filter&) = delete;
    ~Filter();

    Loaded<perfhost_stack_filter> plugin;
    perfhost_stack_filter_setup setup{};
    void* state = nullptr;
    bool was_created = false;
  };
  struct Verdict {
    LocationId location;
    StackId stack;
    bool is_dropped = false;
  };

  void add(Loaded<perfhost_stack_filter> plugin, const std::string& argument);
  LocationId make_frame(std::string_view name);
  void spell_out(LocationId location, StackId stack);
  Verdict judge(LocationId location, StackId stack);
  Verdict intern(std::span<const std::uint32_t> levels, bool has_stack);

  model::SampleSource& source_;
  const perfhost_profile* profile_;
  std::deque<Filter> filters_;
  boost::unordered_flat_map<std::uint64_t, Verdict> verdicts_;
  std::vector<std::uint32_t> levels_;  // Of the current stack: a location for each function.
  boost::unordered_flat_map<std::uint32_t, LocationId> recorded_;  // By their innermost levels.
  std::optional<FileId> made_up_file_;
  symbols::NamedPlaces* made_up_names_ = nullptr;
};

}  // namespace perfhost::query
