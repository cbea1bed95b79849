// Serves the SDK's analysis interface, so that a third party's command can read recordings.
#include <perfhost/analysis.h>

#include "engine/sources/hardware-trace/itrace_options.hpp"
#include "engine/query/grouping/report_tables.hpp"
#include "engine/query/profile_interface.hpp"

namespace {

perfhost::model::ReadSettings settings_for(const perfhost::Host& host,
                                             const perfhost_open_request& request) {
  perfhost::model::ReadSettings settings{.keeps_rejected = true};
  const auto text = [](const char* optional) { return optional != nullptr ? optional : ""; };
  settings.paths = {text(request.root), text(request.kernel_image), text(request.kernel_symbols)};
  settings.inlines = request.no_inlines == 0;
  if (request.most_frames != 0) settings.most_frames = request.most_frames;
  settings.merges_cores = request.merges_cores != 0;
  settings.ordered_samples = request.any_order == 0;
  if (request.itrace != nullptr) {
    perfhost::hardware_trace::ItraceOptions::parse(request.itrace);  // Even if the recording has no trace.
    settings.itrace = request.itrace;
  } else if (const auto itrace = host.setting("itrace.samples")) {
    itrace->parse(perfhost::hardware_trace::ItraceOptions::parse);
    settings.itrace = itrace->value;
  }
  if (request.filter == nullptr) return settings;
  const auto filter = perfhost::received(request.filter);
  settings.filter = {text(filter.comms), text(filter.dsos),  text(filter.symbols),
                     text(filter.pids),  text(filter.tids),  text(filter.cpus),
                     text(filter.time),  text(filter.events)};
  return settings;
}

}  // namespace

struct perfhost_recording {
  perfhost_recording(const perfhost_host* running_host, const perfhost_open_request& request)
      : host(running_host),
        recording(host,
                  perfhost::perfdata::Input::open(request.path != nullptr ? request.path : "",
                                                  request.force != 0),
                  settings_for(host, request)),
        interface(recording) {}

  void conclude() {
    if (!std::exchange(concluded, true)) recording.conclude();
  }

  perfhost::Host host;
  perfhost::query::Recording recording;
  perfhost::query::ProfileInterface interface;
  bool concluded = false;
  bool was_read = false;
};

namespace perfhost {
namespace {

perfhost_status open(const perfhost_host* host, const perfhost_open_request* request,
                     perfhost_recording** opened) {
  return guarded([&] { *opened = new perfhost_recording(host, received(request)); });
}

perfhost_status read(perfhost_recording* self, perfhost_samples* samples) {
  return guarded([&] {
    if (self->recording.has_details()) self->recording.ask_for_details();
    self->recording.leave_out_rejected();
    const auto* batch = self->recording.next();
    self->interface.handed_out(batch);
    self->was_read = batch == nullptr;
    const auto columns = batch != nullptr ? batch->view() : sized<perfhost_samples>();
    perfhost_copy_struct(samples, &columns);
  });
}

perfhost_status group(perfhost_recording* self, const perfhost_group_request* foreign,
                      void* visitor, perfhost_status (*visit)(void*, const perfhost_table*)) {
  return guarded([&] {
    const auto request = received(foreign);
    const bool children = request.children != 0;
    const auto layout =
        grouping::make_layout(self->recording, {.sort = request.keys != nullptr ? request.keys : "",
                                                .fields = children ? "+period_children" : "",
                                                .children = children,
                                                .show_samples = true,
                                                .show_period = true});
    auto tables =
        grouping::make_report_tables(self->recording, layout,
                                     {.chains = {.shape = grouping::ChainStyle::Shape::none},
                                      .relative = request.relative != 0});
    self->conclude();
    for (auto& table : tables) check(visit(visitor, table.build().get()));
  });
}

// A reader of samples asks for names last, so only now is it known which files lack them.
void close(perfhost_recording* self) {
  if (self->was_read) guarded([&] { self->conclude(); });
  delete self;
}

constexpr perfhost_analysis functions = {
    .size = sizeof(perfhost_analysis),
    .open = open,
    .close = close,
    .profile = [](perfhost_recording* self) { return self->interface.get(); },
    .read = read,
    .group = group};

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::Provider<perfhost_analysis>{
    PERFHOST_ANALYSIS_1, PERFHOST_ANALYSIS_NAME, "Reads recordings for other plugins' commands",
    perfhost::functions})
