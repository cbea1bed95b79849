#include "windows.hpp"

#include "support/label_names.hpp"

namespace perfhost::html {

Windows::Windows(const Host& host, const Profile& profile)
    : profile_(profile), labels_(host, profile) {
  labels_.timeline(std::string(label_names::host), [this](const perfhost_timeline& timeline) {
    empty_grid_ = TimeGrid({timeline.start, timeline.slot_width}, timeline.slot_count);
    for (const auto& cell : std::span(timeline.cells, timeline.cell_count)) {
      const TrackKey key{lane_of(view(cell.value), ""), cell.state};
      auto& track = overview_[cell.event][key];
      track.key = key;
      track.weight += cell.period;
      track.cells.push_back(
          {static_cast<std::uint32_t>(cell.slot), CallTree::root, {cell.period, cell.samples}});
    }
  });
}

ThreadEntry Windows::lane_of(std::string_view host, std::string_view program) {
  const std::int32_t pid = hosts_.try_emplace(std::string(host), hosts_.size()).first->second;
  const std::int32_t tid =
      programs_.try_emplace({pid, std::string(program)}, programs_.size()).first->second;
  return {tid, std::string(program), pid};
}

ThreadEntry Windows::lane_of(std::uint32_t thread) {
  return lane_of(labels_.value(thread, std::string(label_names::host)),
                 labels_.value(thread, std::string(label_names::process)));
}

std::map<std::int32_t, std::string> Windows::host_names() const {
  std::map<std::int32_t, std::string> names;
  for (const auto& [name, pid] : hosts_) names[pid] = name;
  return names;
}

std::map<TrackKey, Track> Windows::take_overview(std::uint32_t event) {
  return std::move(overview_[event]);
}

}  // namespace perfhost::html
