// Serves the SDK's analysis and capture interfaces, for a third party's commands.
#include <perfhost/stack_filter.h>

#include <perfhost/analysis.hpp>

#include "engine/rewrite/spans.hpp"
#include "engine/sources/hardware-trace/itrace_options.hpp"
#include "frontend/options/guest_options.hpp"
#include "frontend/workflows/quiet_host.hpp"
#include "frontend/workflows/reading.hpp"
#include "open_recording.hpp"

namespace perfhost::services {

model::ReadSettings settings_for(const Host& host, const perfhost_open_request& request) {
  model::ReadSettings settings{.keeps_rejected = true};
  const auto text = [](const char* optional) { return optional != nullptr ? optional : ""; };
  settings.paths = {text(request.root), text(request.kernel_image), text(request.kernel_symbols)};
  settings.inlines = request.no_inlines == 0;
  if (request.most_frames != 0) settings.most_frames = request.most_frames;
  settings.changes = request.wants_changes != 0;
  for (const auto& option : frontend::guest_file_options) {
    if (const auto path = host.option(option.name)) settings.paths.*option.path = path->value;
  }
  if (const auto side = host.option("guest-side"))
    settings.side = side->parse(frontend::parse_side);
  settings.merges_cores = request.merges_cores != 0;
  settings.ordered_samples = request.any_order == 0 && request.wants_sums == 0;
  if (request.itrace != nullptr) {
    hardware_trace::ItraceOptions::parse(request.itrace);  // Even if the recording has no trace.
    settings.itrace = request.itrace;
  } else if (const auto itrace = host.setting("itrace.samples")) {
    itrace->parse(hardware_trace::ItraceOptions::parse);
    settings.itrace = itrace->value;
  }
  if (request.filter == nullptr) return settings;
  const auto filter = received(request.filter);
  settings.filter = {text(filter.comms), text(filter.dsos),  text(filter.symbols),
                     text(filter.pids),  text(filter.tids),  text(filter.cpus),
                     text(filter.time),  text(filter.events)};
  return settings;
}

namespace {

struct StoredRecording final : perfhost_recording {
  StoredRecording(const Host& host, const perfhost_open_request& request)
      : recording(frontend::open_recording(host, request.path != nullptr ? request.path : "",
                                           request.force != 0, settings_for(host, request))) {
    wants_sums = request.wants_sums != 0;
  }

  query::Recording& get() override { return recording; }

  query::Recording recording;
};

perfhost_status open(const perfhost_host* host, const perfhost_open_request* request,
                     perfhost_recording** opened) {
  return guarded([&] { *opened = new StoredRecording(Host(host), received(request)); });
}

perfhost_status read(perfhost_recording* self, perfhost_samples* samples) {
  return guarded([&] {
    auto& recording = self->get();
    if (!recording.has_started()) {
      if (self->wants_sums) {
        recording.allow_sums();
      } else if (recording.has_details()) {
        recording.ask_for_details();
      }
      recording.ask_for_quality();
    }
    recording.leave_out_rejected();
    const auto* batch = recording.next();
    self->was_read = batch == nullptr;
    const auto columns = batch != nullptr ? batch->view() : sized<perfhost_samples>();
    perfhost_copy_struct(samples, &columns);
  });
}

// A reader of samples asks for names last, so only now is it known which files lack them.
void close(perfhost_recording* self) {
  if (self->was_read) guarded([&] { self->conclude(); });
  delete self;
}

perfhost_status write_spans(perfhost_recording* self, const perfhost_span_recording* content) {
  return guarded([&] {
    const frontend::QuietHost quiet(self->get().host());  // The first reading warns of any damage.
    rewrite::write_spans(quiet.get(), self->get(), received(content));
  });
}

constexpr perfhost_analysis analysis = {
    .size = sizeof(perfhost_analysis),
    .open = open,
    .close = close,
    .profile = [](perfhost_recording* self) { return self->get().profile(); },
    .read = read,
    .group = group,
    .group_measured = group_measured,
    .sum_in_slots =
        [](perfhost_recording* self, std::uint64_t start, std::uint64_t width) {
          return guarded([&] { self->get().sum_in_slots(start, width); });
        },
    .write_spans = write_spans};

constexpr perfhost_capture capturing = {
    .size = sizeof(perfhost_capture),
    .sample = sample,
    .exit_status = [](perfhost_recording* self) { return self->exit_status(); },
    .open_counters = open_counters,
    .read_counters = read_counters,
    .close_counters = close_counters};

constexpr auto guest_options() {
  return std::apply(
      [](const auto&... each) {
        return std::tuple(
            option(PERFHOST_ANALYSIS_1, "guest-side", "SIDE", frontend::guest_side_help),
            option(PERFHOST_ANALYSIS_1, each.name, each.value_name, each.help)...);
      },
      frontend::guest_file_options);
}

// "frames/1" is for the commands that show frames, but take no stack filters.
constexpr auto frame_options() {
  constexpr auto help = "Also show the frames of the interpreter or the JIT itself";
  return std::tuple(option(PERFHOST_STACK_FILTER_1, "runtime-frames", "", help),
                    option("frames/1", "runtime-frames", "", help));
}

constexpr auto weight_option() {
  return option(PERFHOST_STACK_FILTER_1, "weigh-by", "FIELD",
                "Weigh the samples of a tracepoint or a probe by this field");
}

}  // namespace

}  // namespace perfhost::services

PERFHOST_PLUGIN(
    perfhost::Provider<perfhost_analysis>{PERFHOST_ANALYSIS_1, PERFHOST_ANALYSIS_NAME,
                                          "Reads recordings for other plugins' commands",
                                          perfhost::services::analysis},
    perfhost::Provider<perfhost_capture>{PERFHOST_CAPTURE_1, PERFHOST_ANALYSIS_NAME,
                                         "Samples and counts for other plugins' commands",
                                         perfhost::services::capturing},
    perfhost::services::guest_options(), perfhost::services::weight_option(),
    perfhost::services::frame_options())
