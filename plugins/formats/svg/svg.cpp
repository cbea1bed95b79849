// A flame graph as one picture, which zooms and searches when a browser opens it.
#include <fmt/format.h>

#include "drawing.hpp"
#include "support/samples/events.hpp"
#include "support/samples/line_option.hpp"
#include "support/samples/notes.hpp"
#include "support/samples/one_recording.hpp"

namespace perfhost::svg {
namespace {

class FlameGraph {
 public:
  FlameGraph(const Output& output, const Profile& profile) : output_(output), profile_(profile) {}

  void write(const Samples& samples) { sums_.add(samples); }

  void end() {
    auto sums = sums_.take();
    samples::keep_first_event(sums, profile_, output_.host());
    const auto title =
        fmt::format("{} in {}", sums.empty() ? "No samples" : profile_.event(sums[0].event).name,
                    samples::title_of(profile_));
    const auto boxes = make_boxes(profile_, sums, samples::lines_wanted(output_.host()));
    output_.write(draw(boxes, title, samples::major_notes(profile_)));
  }

 private:
  Output output_;
  Profile profile_;
  StackSums sums_;
};

using Format = samples::OneRecording<FlameGraph, PERFHOST_FORMAT_SUMS>;

}  // namespace
}  // namespace perfhost::svg

PERFHOST_PLUGIN(perfhost::samples::line_option,
                perfhost::format<perfhost::svg::Format>("svg", "A flame graph", ".svg"))
