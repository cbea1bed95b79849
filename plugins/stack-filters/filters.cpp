// pprof's --focus, --ignore and --hide, and perf's --ignore-callees.
#include <algorithm>
#include <perfhost/stack_filter.hpp>

#include "stack-filters/frame_pattern.hpp"

namespace perfhost::stack_filters {
namespace {

using Scope = FramePattern::Scope;

bool has_match(const Frames& frames, FramePattern& pattern) {
  return std::ranges::any_of(frames, [&](const auto& frame) { return pattern.matches(frame); });
}

struct Focus {
  explicit Focus(const FilterSetup& setup) : pattern(setup, Scope::function_and_files) {}
  bool filter(const Frames& frames) { return has_match(frames, pattern); }

  FramePattern pattern;
};

struct Ignore {
  explicit Ignore(const FilterSetup& setup) : pattern(setup, Scope::function_and_files) {}
  bool filter(const Frames& frames) { return !has_match(frames, pattern); }

  FramePattern pattern;
};

struct Hide {
  explicit Hide(const FilterSetup& setup) : pattern(setup, Scope::function_and_files) {}
  void filter(Frames& frames) {
    std::erase_if(frames, [&](const auto& frame) { return pattern.matches(frame); });
  }

  FramePattern pattern;
};

struct IgnoreCallees {
  explicit IgnoreCallees(const FilterSetup& setup) : pattern(setup, Scope::function) {}
  void filter(Frames& frames) {
    const auto outermost = std::find_if(frames.rbegin(), frames.rend(),
                                        [&](const auto& frame) { return pattern.matches(frame); });
    if (outermost != frames.rend()) frames.erase(frames.begin(), std::prev(outermost.base()));
  }

  FramePattern pattern;
};

constexpr auto filters = std::tuple_cat(
    stack_filter<Focus>("focus", "REGEX",
                        "Only stacks with a matching function, source file or binary"),
    stack_filter<Ignore>("ignore", "REGEX",
                         "Only stacks with no matching function, source file or binary"),
    stack_filter<Hide>("hide", "REGEX", "Take matching frames out, and charge their callers"),
    stack_filter<IgnoreCallees>("ignore-callees", "REGEX",
                                "Charge a matching function with all that it calls"));

}  // namespace
}  // namespace perfhost::stack_filters

PERFHOST_PLUGIN(perfhost::stack_filters::filters)
