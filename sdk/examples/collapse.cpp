// A stack filter:  perfhost --plugin ./collapse.so report --collapse
#include <algorithm>
#include <perfhost/stack_filter.hpp>

namespace {

// Recursion spreads a function's cost over many depths. This keeps the innermost of its calls.
void merge_recursion(perfhost::Frames& frames, const perfhost::FilterSetup& /*setup*/) {
  const auto repeats =
      std::ranges::unique(frames, {}, [](const auto& frame) { return frame.symbol.id; });
  frames.erase(repeats.begin(), repeats.end());
}

}  // namespace

PERFHOST_PLUGIN(perfhost::stack_filter<merge_recursion>("collapse", "",
                                                        "Show a function that calls itself once"))
