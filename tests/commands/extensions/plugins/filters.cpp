// Stack filters of a third party.
#include <perfhost/stack_filter.hpp>

namespace {

using perfhost::FilterSetup;
using perfhost::Frames;

void add_root(Frames& frames, const FilterSetup& setup) {
  frames.push_back(setup.make_frame(setup.argument()));
}

void replace_leaf(Frames& frames, const FilterSetup& setup) {
  frames.front() = setup.make_frame(setup.argument());
}

bool is_deep(const Frames& frames, const FilterSetup& /*setup*/) { return frames.size() >= 3; }

void invent_location(Frames& frames, const FilterSetup& /*setup*/) {
  frames.front().location = 1'000'000;
}

}  // namespace

PERFHOST_PLUGIN(perfhost::stack_filter<add_root>("add-root", "NAME", "Add an outermost frame"),
                perfhost::stack_filter<replace_leaf>("replace-leaf", "NAME",
                                                     "Replace the innermost frame"),
                perfhost::stack_filter<is_deep>("deep", "", "Only stacks of three frames or more"),
                perfhost::stack_filter<invent_location>("invent", "",
                                                        "Give an id that does not exist"))
