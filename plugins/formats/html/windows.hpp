#pragma once

#include <perfhost/labels.hpp>

#include "content.hpp"

namespace perfhost::html {

// The timeline of a selection from a store. Its slots are windows. In its tracks a host takes the
// place of a process, and a program on that host the place of a thread.
class Windows {
 public:
  // Before the first sample is read.
  Windows(const Host& host, const Profile& profile);

  const TimeGrid& empty_grid() const { return empty_grid_; }
  ThreadEntry lane_of(std::uint32_t thread);
  std::map<std::int32_t, std::string> host_names() const;

  // Whether the stacks are of the whole selection, and the timeline has sums of its own.
  bool has_overview() const { return !overview_.empty(); }
  std::map<TrackKey, Track> take_overview(std::uint32_t event);

 private:
  ThreadEntry lane_of(std::string_view host, std::string_view program);

  Profile profile_;
  StoreLabels labels_;
  TimeGrid empty_grid_;
  std::map<std::string, std::int32_t> hosts_;
  std::map<std::pair<std::int32_t, std::string>, std::int32_t> programs_;
  std::map<std::uint32_t, std::map<TrackKey, Track>> overview_;  // By event.
};

}  // namespace perfhost::html
