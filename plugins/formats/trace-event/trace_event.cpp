// Chrome's trace event JSON, which Perfetto reads. It has no samples, so a frame that consecutive
// samples share becomes a slice. Tracepoints become instants.
#include <algorithm>

#include "support/samples/events.hpp"
#include "support/samples/functions.hpp"
#include "support/samples/line_option.hpp"
#include "support/samples/named_stacks.hpp"
#include "support/samples/one_recording.hpp"
#include "support/samples/text.hpp"
#include "support/samples/text_writer.hpp"
#include "support/samples/timelines.hpp"
#include "tracks.hpp"

namespace perfhost::samples {
namespace {

struct Slice {
  std::uint32_t function;
  std::uint64_t start;
  std::uint64_t end;
};

// Viewers add microseconds as binary fractions. Only with eighths are the sums exact, so that a
// callee never seems to outlast its caller.
std::uint64_t on_grid(std::uint64_t nanoseconds) { return nanoseconds - nanoseconds % 125; }

// Callers come before their callees.
std::vector<Slice> slices_of(const Timeline& line, NamedStacks& tree, const auto& duration_of) {
  std::vector<Slice> slices;
  std::vector<std::size_t> open;
  std::uint64_t now = 0;
  const auto close_from = [&](std::size_t depth) {
    for (; open.size() > depth; open.pop_back()) slices[open.back()].end = now;
  };
  for (const auto& point : line.points) {
    // A sample stands for the time before it. Where more than twice that passed, the thread slept.
    const std::uint64_t duration = std::min<std::uint64_t>(duration_of(point), point.time);
    if (open.empty() || point.time > now + 2 * duration) {
      close_from(0);
      now = on_grid(point.time - duration);
    }
    if (on_grid(point.time) <= now) continue;
    const auto path = tree.path(tree.add(point.stack, point.location));
    std::size_t shared = 0;
    while (shared < std::min(path.size(), open.size()) &&
           slices[open[shared]].function == path[shared]) {
      ++shared;
    }
    close_from(shared);
    for (const std::uint32_t function : path.subspan(shared)) {
      open.push_back(slices.size());
      slices.push_back({function, now, now});
    }
    now = on_grid(point.time);
  }
  close_from(0);
  return slices;
}

std::string end_of_slice(const Function& function) {
  auto text = fmt::format(R"(,"name":{},"cat":{})", json_string(function.name),
                          json_string(function.file.name));
  if (!function.source.empty()) {
    text += fmt::format(R"(,"args":{{"file":{},"line":{}}})", json_string(function.source),
                        function.line);
  }
  return text + '}';
}

class TraceEventWriter {
 public:
  TraceEventWriter(const Output& output, const Profile& profile)
      : out_(output),
        host_(output.host()),
        profile_(profile),
        payloads_(profile),
        timelines_(profile),
        functions_(profile, lines_wanted(host_)),
        tree_(profile, [this](std::uint32_t location) { return functions_.at(location); }),
        tracks_(profile) {
    out_(R"({"displayTimeUnit":"ns","traceEvents":[)");
  }

  void write(const Samples& samples) {
    const auto& batch = samples.columns();
    for (std::uint32_t row = 0; row < batch.count; ++row) {
      if (batch.time[row] == 0) {
        const bool is_imported = batch.sample_count != nullptr;
        throw Error(is_imported ? "the samples have no times: choose another format"
                                : "the samples have no times: make them with `perfhost record -T`");
      }
      const std::uint32_t id = batch.event[row];
      if (are_tracepoints_.get(id, [&] { return is_tracepoint(profile_.event(id)); }) != 0) {
        write_instant(samples[row]);
      } else {
        timelines_.add(batch, row);
      }
    }
  }

  void end() {
    if (!timelines_.all().empty()) write_slices();
    write_names();
    out_("\n],\"metadata\":{\"notes\":[");
    out_.list(profile_.notes(), [&](const Note& note) { out_(json_string(note.line())); });
    out_("]}}\n");
    out_.flush();
  }

 private:
  void begin_event(char phase, std::int32_t pid, std::int32_t tid) {
    out_(std::exchange(separator_, ",\n"), R"({"ph":")", phase, R"(","pid":)", pid, R"(,"tid":)",
         tid);
  }

  void write_instant(const Sample& sample) {
    const auto track = tracks_.of(sample.thread);
    begin_event('i', track.pid, track.id);
    out_(R"(,"s":"t","cat":"tracepoint","ts":)", Decimal{sample.time, 3}, R"(,"name":)",
         json_string(profile_.event(sample.event).name), R"(,"args":)", payloads_.json(sample),
         '}');
  }

  void write_slices() {
    const auto event =
        profile_.event(std::ranges::min_element(timelines_.all(), {}, &Timeline::event)->event);
    const std::uint64_t usual = timelines_.usual(event.id).nanoseconds;
    const auto duration_of = [&](const Timeline::Point& point) {
      return counts_nanoseconds(event) ? point.period : usual;
    };
    for (const auto& line : timelines_.all()) {
      if (line.event != event.id) continue;
      for (const auto& point : line.points) tree_.add(point.stack, point.location);
    }
    functions_.name_files(Functions::Threads::shown);
    bool has_others = false;
    ById<std::string> names;
    for (const auto& line : timelines_.all()) {
      has_others = has_others || line.event != event.id;
      if (line.event != event.id) continue;
      const auto track = tracks_.of(line.thread);
      for (const auto& slice : slices_of(line, tree_, duration_of)) {
        auto& name = names[slice.function];
        if (name.empty()) name = end_of_slice(functions_[slice.function]);
        begin_event('X', track.pid, track.id);
        out_(R"(,"ts":)", Decimal{slice.start, 3}, R"(,"dur":)",
             Decimal{slice.end - slice.start, 3}, name);
      }
    }
    if (has_others) {
      host_.warn(fmt::format("only {} is drawn as slices (see --event)", event.name));
    }
  }

  void write_names() {
    for (const auto& [pid, name] : tracks_.process_names()) {
      begin_event('M', pid, pid);
      out_(R"(,"name":"process_name","args":{"name":)", json_string(name), "}}");
    }
    for (const auto& track : tracks_.all()) {
      begin_event('M', track.pid, track.id);
      out_(R"(,"name":"thread_name","args":{"name":)", json_string(track.name), R"(,"tid":)",
           track.tid, "}}");
    }
  }

  TextWriter out_;
  std::string_view separator_ = "\n";
  Host host_;
  Profile profile_;
  Payloads payloads_;
  Timelines timelines_;
  Functions functions_;
  NamedStacks tree_;
  Memo are_tracepoints_;
  Tracks tracks_;
};

}  // namespace
}  // namespace perfhost::samples

PERFHOST_PLUGIN(
    perfhost::samples::line_option,
    perfhost::format<perfhost::samples::OneRecording<perfhost::samples::TraceEventWriter>>(
        "trace-event", "A flame chart and tracepoints on a timeline, for Perfetto", ".trace.json"))
