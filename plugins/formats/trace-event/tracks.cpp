#include "tracks.hpp"

#include <algorithm>

namespace perfhost::samples {

Tracks::Track Tracks::of(std::uint32_t thread) {
  return all_[by_thread_.get(thread, [&] {
    const auto real = profile_.thread(thread);
    const auto [entry, is_new] = by_name_.try_emplace({real.pid, real.tid, real.name}, all_.size());
    if (!is_new) return entry->second;
    const bool keeps_id =
        real.name == real.latest_name && taken_.emplace(real.pid, real.tid).second;
    all_.push_back({real.pid, keeps_id ? real.tid : spare_id_++, real.tid, real.name});
    return entry->second;
  })];
}

std::map<std::int32_t, std::string> Tracks::process_names() const {
  constexpr std::size_t longest_name = 100;
  auto tracks = all_;
  std::ranges::stable_sort(tracks, {}, [](const Track& each) {
    return std::tuple(each.pid, each.tid != each.pid, each.tid);
  });
  std::map<std::int32_t, std::string> names;
  std::int32_t first_thread = 0;
  for (const auto& track : tracks) {
    const auto [entry, is_new] = names.try_emplace(track.pid, track.name);
    if (is_new) {
      first_thread = track.tid;
    } else if (track.tid == first_thread && entry->second.size() < longest_name) {
      entry->second.append(", ").append(track.name);
    }
  }
  return names;
}

}  // namespace perfhost::samples
