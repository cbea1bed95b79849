// The Firefox Profiler's processed format, in version 60: the first whose threads share their
// stacks. The profiler upgrades older versions when it loads them.
#include <linux/perf_event.h>

#include <algorithm>
#include <map>

#include "shared_tables.hpp"
#include "support/samples/events.hpp"
#include "support/samples/notes.hpp"
#include "support/samples/one_recording.hpp"
#include "support/samples/text.hpp"
#include "support/samples/timelines.hpp"

namespace perfhost::firefox {
namespace {

using samples::json_string;
using samples::Timeline;

bool measures_cpu_time(const Event& event) {
  return samples::counts_nanoseconds(event) ||
         (event.type == PERF_TYPE_HARDWARE &&
          (event.config & PERF_HW_EVENT_MASK) == PERF_COUNT_HW_CPU_CYCLES);
}

class FirefoxWriter {
 public:
  FirefoxWriter(const Output& output, const Profile& profile)
      : out_(output), profile_(profile), timelines_(profile), shared_(out_, profile) {}

  void write(const Samples& samples) {
    const auto& batch = samples.columns();
    for (std::uint32_t row = 0; row < batch.count; ++row) {
      const std::uint32_t line = timelines_.add(batch, row);
      const std::uint32_t event = batch.event[row];
      if (have_fields_.get(event, [&] { return profile_.event(event).field_count; }) != 0) {
        payloads_[line].push_back(shared_.string_index(profile_.payload_text(samples[row])));
      }
    }
  }

  void end() {
    for (const auto& line : timelines_.all()) {
      start_ = std::min(start_, line.points.front().time);
      if (!usual_.contains(line.event)) usual_[line.event] = timelines_.usual(line.event);
      const auto thread = profile_.thread(line.thread);
      const auto [entry, is_new] = process_names_.try_emplace(thread.pid, thread.name);
      if (thread.pid == thread.tid) entry->second = thread.name;
    }
    write_meta();
    write_column(out_, "threads", timelines_.busiest_first(),
                 [&](std::uint32_t index) { write_thread(index); });
    shared_.write();
    out_(R"("pages":[],"counters":[]})", '\n');
    out_.flush();
  }

 private:
  static samples::Decimal milliseconds(std::uint64_t nanoseconds) { return {nanoseconds, 6}; }

  void write_meta() {
    const auto usual = usual_.empty() ? samples::Timelines::Usual{} : usual_.begin()->second;
    out_(R"({"meta":{"version":24,"preprocessedProfileVersion":60,"processType":0,"startTime":0,)",
         R"("symbolicated":true,"symbolicationNotSupported":true,"usesOnlyOneStackType":true,)",
         R"("sourceCodeIsNotOnSearchfox":true,"stackwalk":1,)",
         R"("sampleUnits":{"time":"ms","eventDelay":"ms","threadCPUDelta":"ns"},)",
         R"("importedFrom":"perfhost","interval":)", milliseconds(usual.nanoseconds),
         R"(,"product":)", json_string(samples::title_of(profile_)), R"(,"CPUName":)",
         json_string(profile_.fact("cpu")), R"(,"oscpu":)",
         json_string(fmt::format("Linux {}", profile_.fact("release"))), ',');
    write_notes();
    shared_.write_categories();
    out_(R"("markerSchema":[{"name":"Tracepoint","display":["marker-chart","marker-table"],)",
         R"("tableLabel":"{marker.data.fields}","chartLabel":"{marker.data.fields}",)",
         R"("fields":[{"key":"fields","label":"Fields","format":"unique-string"}]}]},)");
  }

  // The profiler shows them with the rest of its "Profile Info".
  void write_notes() {
    const auto notes = profile_.notes();
    if (notes.empty()) return;
    out_(R"("extra":[{"label":"Notes from perfhost","entries":[)");
    out_.list(notes, [&](const Note& note) {
      out_(R"({"format":"string","label":)", json_string(note.title), R"(,"value":)",
           json_string(note.line()), '}');
    });
    out_("]}],");
  }

  // Each event and name of a thread is a track, and tracks need distinct thread ids.
  void write_thread(std::uint32_t index) {
    const auto& line = timelines_.all()[index];
    const auto thread = profile_.thread(line.thread);
    const int earlier = tracks_[thread.tid]++;
    std::string name(thread.name);
    if (usual_.size() > 1) name = fmt::format("{} ({})", name, profile_.event(line.event).name);
    out_("\n{\"name\":", json_string(name), R"(,"processName":)",
         json_string(thread.pid == thread.tid ? thread.name : process_names_[thread.pid]),
         R"(,"pid":")", thread.pid, R"(","tid":")", thread.tid);
    if (earlier != 0) out_('.', earlier);
    out_(R"(","isMainThread":)", thread.pid == thread.tid && earlier == 0 ? "true" : "false",
         R"(,"processType":"default","processStartupTime":0,"processShutdownTime":null,)",
         R"("registerTime":0,"unregisterTime":null,"pausedRanges":[],)");
    write_samples(line);
    write_markers(line, payloads_[index]);
    out_('}');
  }

  void write_samples(const Timeline& line) {
    const auto& points = line.points;
    out_(R"("samples":{)");
    write_column(out_, "stack", points, [&](const Timeline::Point& point) {
      out_(shared_.stack_index(point.stack, point.location));
    });
    write_column(out_, "time", points,
                 [&](const Timeline::Point& point) { out_(milliseconds(point.time - start_)); });
    // An ordinary sample weighs 1, and shares are those of the periods.
    const std::uint64_t usual = usual_[line.event].period;
    write_column(out_, "weight", points, [&](const Timeline::Point& point) {
      const double weight = static_cast<double>(point.period) / static_cast<double>(usual);
      point.period == usual ? out_('1') : out_(fmt::format("{:.7g}", weight));
    });
    // The profiler draws activity, and picks the threads to show, by this. A longer period is a
    // wait.
    if (measures_cpu_time(profile_.event(line.event))) {
      const auto usual_time = usual_[line.event].nanoseconds;
      write_column(out_, "threadCPUDelta", points, [&](const Timeline::Point& point) {
        out_(point.period < usual ? point.period * usual_time / usual : usual_time);
      });
    }
    out_(R"("weightType":"samples","length":)", points.size(), "},");
  }

  void write_markers(const Timeline& line, const std::vector<std::uint32_t>& payloads) {
    const auto points = std::span(line.points).first(payloads.size());
    const auto name = shared_.string_index(profile_.event(line.event).name);
    out_(R"("markers":{)");
    write_column(out_, "data", payloads,
                 [&](std::uint32_t text) { out_(R"({"type":"Tracepoint","fields":)", text, '}'); });
    write_column(out_, "startTime", points,
                 [&](const Timeline::Point& point) { out_(milliseconds(point.time - start_)); });
    write_constant(out_, "endTime", points, "null");
    write_constant(out_, "phase", points, "0");  // An instant.
    write_constant(out_, "name", points, std::to_string(name));
    write_constant(out_, "category", points, std::to_string(SharedTables::tracepoint_category));
    out_(R"("length":)", points.size(), '}');
  }

  samples::TextWriter out_;
  Profile profile_;
  samples::Timelines timelines_;
  SharedTables shared_;
  Memo have_fields_;                           // By event.
  ById<std::vector<std::uint32_t>> payloads_;  // Their texts, by timeline.
  std::uint64_t start_ = UINT64_MAX;
  std::map<std::uint32_t, samples::Timelines::Usual> usual_;  // By event.
  std::map<std::int32_t, std::string_view> process_names_;
  std::map<std::int32_t, int> tracks_;  // How many each thread has.
};

}  // namespace
}  // namespace perfhost::firefox

PERFHOST_PLUGIN(perfhost::format<perfhost::samples::OneRecording<perfhost::firefox::FirefoxWriter>>(
    "firefox", "A profile for the Firefox Profiler", ".firefox.json"))
