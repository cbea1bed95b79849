#pragma once

#include <map>
#include <perfhost/profile.hpp>

#include "support/ids.hpp"

namespace perfhost::samples {

// The samples of one event in one thread under one name, in time order.
struct Timeline {
  struct Point {
    std::uint64_t time;
    std::uint64_t period;
    std::uint32_t stack;
    std::uint32_t location;
  };

  std::uint32_t event;
  std::uint32_t thread;
  std::uint64_t period = 0;
  std::uint64_t samples = 0;  // More than its points, if those were imported as sums.
  std::vector<Point> points;
};

// Keeps samples until all are read and can be named together.
class Timelines {
 public:
  explicit Timelines(const Profile& profile) : profile_(profile) {}

  // Returns the index of the row's timeline.
  std::uint32_t add(const perfhost_samples& batch, std::uint32_t row);

  const std::vector<Timeline>& all() const { return all_; }

  // Indexes by event, and within one from the largest sum of periods down.
  std::vector<std::uint32_t> busiest_first() const;

  // What an ordinary sample of the event stands for: medians over its longest timeline.
  struct Usual {
    std::uint64_t period = 1;
    std::uint64_t nanoseconds = 1'000'000;
  };
  Usual usual(std::uint32_t event) const;

 private:
  Profile profile_;
  std::vector<Timeline> all_;
  ById<Memo> by_event_and_thread_;
  std::map<std::tuple<std::uint32_t, std::int32_t, std::int32_t, std::string_view>, std::uint32_t>
      by_task_;
};

}  // namespace perfhost::samples
