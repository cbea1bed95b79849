// speedscope's own format: a sampled profile for each thread and event, in time order.
#include "support/samples/events.hpp"
#include "support/samples/functions.hpp"
#include "support/samples/line_option.hpp"
#include "support/samples/named_stacks.hpp"
#include "support/samples/notes.hpp"
#include "support/samples/one_recording.hpp"
#include "support/samples/text.hpp"
#include "support/samples/text_writer.hpp"
#include "support/samples/threads.hpp"
#include "support/samples/timelines.hpp"

namespace perfhost::samples {
namespace {

class SpeedscopeWriter {
 public:
  SpeedscopeWriter(const Output& output, const Profile& profile)
      : out_(output),
        version_(output.host().version()),
        profile_(profile),
        timelines_(profile),
        functions_(profile, lines_wanted(output.host())),
        tree_(profile, [this](std::uint32_t location) { return functions_.at(location); }) {}

  void write(const Samples& samples) {
    for (std::uint32_t row = 0; row < samples.size(); ++row) timelines_.add(samples.columns(), row);
  }

  // The name is all that speedscope shows of a file.
  void end() {
    std::string name(title_of(profile_));
    for (const auto& note : major_notes(profile_)) name += " · " + note.text;
    out_(R"({"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"perfhost )",
         version_, R"(","name":)", json_string(name), R"(,"profiles":[)");
    out_.list(timelines_.busiest_first(),
              [&](std::uint32_t index) { write_profile(timelines_.all()[index]); });
    functions_.name_files(Functions::Threads::shown);
    out_(R"(],"shared":{"frames":[)");
    out_.list(functions_.all(), [&](const Function& function) {
      out_("\n{\"name\":", json_string(function.name), R"(,"file":)",
           json_string(function.source.empty() ? function.file.path : function.source));
      if (function.line != 0) out_(R"(,"line":)", function.line);
      out_('}');
    });
    out_("]}}\n");
    out_.flush();
  }

 private:
  void write_profile(const Timeline& line) {
    struct Run {
      std::uint32_t node;
      std::uint64_t period;
    };
    std::vector<Run> runs;
    for (const auto& point : line.points) {
      const std::uint32_t node = tree_.add(point.stack, point.location);
      if (runs.empty() || runs.back().node != node) runs.push_back({node, 0});
      runs.back().period += point.period;
    }
    const auto event = profile_.event(line.event);
    const auto thread = profile_.thread(line.thread);
    std::string name(event.name);
    if (!is_placeholder(thread))
      name = fmt::format("{} {}/{}, {}", thread.name, thread.pid, thread.tid, name);
    const auto* unit = counts_nanoseconds(event) ? "nanoseconds"
                       : event.unit == "bytes"   ? "bytes"
                                                 : "none";
    out_("\n{\"type\":\"sampled\",\"name\":", json_string(name), R"(,"unit":")", unit,
         R"(","startValue":0,"endValue":)", line.period, R"(,"samples":[)");
    out_.list(runs, [&](const Run& run) {
      out_('[');
      out_.list(tree_.path(run.node));
      out_(']');
    });
    out_(R"(],"weights":[)");
    out_.list(runs, [&](const Run& run) { out_(run.period); });
    out_("]}");
  }

  TextWriter out_;
  std::string_view version_;
  Profile profile_;
  Timelines timelines_;
  Functions functions_;
  NamedStacks tree_;
};

}  // namespace
}  // namespace perfhost::samples

PERFHOST_PLUGIN(
    perfhost::samples::line_option,
    perfhost::format<perfhost::samples::OneRecording<perfhost::samples::SpeedscopeWriter>>(
        "speedscope", "A profile for speedscope", ".speedscope.json,.speedscope"))
