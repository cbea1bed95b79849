// Tables of rows for the analysis interface.
#include <numeric>
#include <span>

#include "engine/query/grouping/report_tables.hpp"
#include "engine/query/grouping/row_table.hpp"
#include "open_recording.hpp"

namespace perfhost::services {

namespace {

using Visit = perfhost_status (*)(void*, const perfhost_table*);

grouping::Layout layout_for(query::Recording& recording, const perfhost_group_request& request,
                            bool with_children_period) {
  const bool children = request.children != 0;
  return grouping::make_layout(
      recording, {.sort = request.keys != nullptr ? request.keys : "",
                  .fields = children && with_children_period ? "+period_children" : "",
                  .children = children,
                  .show_samples = true,
                  .show_period = true,
                  .shows_raw_fields = recording.host().flag("raw-trace", "sort.raw-trace")});
}

grouping::ReportStyle style_for(const perfhost_group_request& request) {
  grouping::ReportStyle style{.relative = request.relative != 0};
  style.chains.apply(request.chains != nullptr ? request.chains : "none");
  return style;
}

model::Batch copy_of(const perfhost_samples& samples, const query::Recording& recording) {
  const auto& catalog = recording.catalog();
  model::Batch batch;
  while (batch.count < samples.count) {
    const std::uint32_t row = batch.add_row();
    if (samples.event[row] >= recording.events().size() ||
        samples.thread[row] >= catalog.threads.size() ||
        samples.location[row] >= catalog.locations.size() ||
        samples.stack[row] >= catalog.stacks.size()) {
      throw Error("a sample has an id that the recording never handed out");
    }
    batch.event[row] = samples.event[row];
    batch.thread[row] = ThreadId(samples.thread[row]);
    batch.location[row] = LocationId(samples.location[row]);
    batch.stack[row] = StackId(samples.stack[row]);
    batch.cpu[row] = samples.cpu[row];
    batch.time[row] = samples.time[row];
    batch.period[row] = samples.period[row];
    batch.ip[row] = samples.ip[row];
  }
  return batch;
}

}  // namespace

perfhost_status group(perfhost_recording* self, const perfhost_group_request* foreign,
                      void* visitor, Visit visit) {
  return guarded([&] {
    const auto request = received(foreign);
    auto tables = grouping::make_report_tables(self->get(), layout_for(self->get(), request, true),
                                               style_for(request));
    self->conclude();
    for (auto& table : tables) check(visit(visitor, table.build().get()));
  });
}

// Each measure is summed as if it were an event of a group.
perfhost_status group_measured(perfhost_recording* self, const perfhost_group_request* foreign,
                               const perfhost_measured_samples* foreign_samples, void* visitor,
                               Visit visit) {
  return guarded([&] {
    auto& recording = self->get();
    const auto request = received(foreign);
    const auto given = received(foreign_samples);
    if (given.measure_count == 0 || given.measure_count > 64)
      throw Error("a table has from 1 to 64 measures");
    const auto layout = layout_for(recording, request, false);
    if (layout.branches ||
        std::ranges::any_of(layout.keys, [](const auto& key) { return key.event.has_value(); }))
      throw Error("a command's own samples have no branches or fields to sort by");

    const auto batch = copy_of(received(given.samples), recording);
    grouping::KeySet keys(layout.keys, recording);
    const auto contexts = keys.contexts_of(batch);
    auto style = style_for(request);
    grouping::EventSet set;
    StackSums sums;
    for (const auto* each : std::span(given.measures, given.measure_count)) {
      const auto measure = received(each);
      set.events.push_back(static_cast<std::uint32_t>(style.measures.size()));
      style.measures.push_back(
          {measure.name, measure.heading != nullptr ? measure.heading : measure.name});
      for (std::uint32_t row = 0; row < batch.count; ++row)
        sums.add({set.events.back(),
                  contexts[row],
                  batch.location[row],
                  batch.stack[row],
                  {measure.values[row], 1}});
    }
    set.name = style.measures.front().name;

    auto settings = row_settings(recording, layout, style);
    settings.event_count = set.events.size();
    settings.read = [&](grouping::Selector&) { return std::move(sums); };
    const grouping::Rows rows(recording, keys, settings);
    check(visit(visitor, make_row_table(recording, rows, set, keys, layout, style, settings.chains)
                             .table.build()
                             .get()));
  });
}

}  // namespace perfhost::services
