// Serves the SDK's labels interface.
#include <perfhost/labels.h>

#include "engine/query/profile_interface.hpp"
#include "engine/sources/stored/store_source.hpp"

namespace perfhost::services {
namespace {

sources::StoreSource& store_behind(const perfhost_profile* profile) {
  auto& recording = query::ProfileInterface::recording_of(received(profile));
  auto* store = sources::store_of(recording.source());
  if (store == nullptr) throw Error(recording.name() + " is no store, and so has no labels");
  return *store;
}

perfhost_status names(const perfhost_profile* profile, void* visitor,
                      perfhost_status (*visit)(void*, perfhost_string)) {
  return guarded([&] {
    for (const auto& name : store_behind(profile).label_names())
      check(visit(visitor, borrow(name)));
  });
}

perfhost_status keep_apart(const perfhost_profile* profile, const char* name) {
  return guarded([&] { store_behind(profile).keep_label(name); });
}

perfhost_status value(const perfhost_profile* profile, std::uint32_t thread, const char* name,
                      perfhost_string* text) {
  return guarded([&] { *text = borrow(store_behind(profile).label(ThreadId(thread), name)); });
}

perfhost_status timeline(const perfhost_profile* profile, const char* name, void* visitor,
                         perfhost_status (*visit)(void*, const perfhost_timeline*)) {
  return guarded([&] {
    auto& store = store_behind(profile);
    const auto [slots, overview] = store.plan_timeline(name);
    std::vector<std::optional<perfhost_timeline_cell>> by_series;
    for (const auto& series : overview.series) {
      auto& cell = by_series.emplace_back();
      if (const auto event = store.event_of(series)) {
        cell = {.event = *event,
                .state = sources::StoreSource::wait_of(series).state,
                .value = borrow(series.label(name))};
      }
    }
    std::vector<perfhost_timeline_cell> cells;
    for (const auto& sum : overview.sums) {
      auto cell = by_series[sum.series];
      if (!cell) continue;
      cell->slot = (sum.time - slots.start) / slots.width;
      cell->samples = sum.samples;
      cell->period = sum.period;
      if (cell->slot < slots.count) cells.push_back(*cell);
    }
    const perfhost_timeline flat{sizeof(flat), slots.count,  slots.start,
                                 slots.width,  cells.data(), cells.size()};
    check(visit(visitor, &flat));
  });
}

constexpr perfhost_labels labels{sizeof(perfhost_labels), names, keep_apart, value, timeline};

}  // namespace
}  // namespace perfhost::services

PERFHOST_PLUGIN(perfhost::Provider<perfhost_labels>{
    PERFHOST_LABELS_1, PERFHOST_LABELS_NAME, "Tells other plugins the labels of a store's samples",
    perfhost::services::labels})
