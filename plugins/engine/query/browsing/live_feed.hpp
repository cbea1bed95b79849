#pragma once

#include <chrono>

#include "engine/query/browsing/query.hpp"

namespace perfhost::browsing {

// Samples that keep coming.
class LiveFeed {
 public:
  static constexpr std::chrono::milliseconds interval{100};

  LiveFeed() = default;
  LiveFeed(const LiveFeed&) = delete;
  LiveFeed& operator=(const LiveFeed&) = delete;
  virtual ~LiveFeed() = default;

  // Call at each interval. True if there is something new to show.
  virtual bool advance() = 0;
  virtual bool is_interrupted() const = 0;  // A signal has asked the display to end.
  virtual std::shared_ptr<SampleStore> samples() const = 0;

  // Call before the samples are grouped by a layout. They may have to start again for it.
  virtual void prepare_for(const grouping::Layout& layout) = 0;

  virtual void toggle_pause() = 0;
  virtual void toggle_zeroing() = 0;
  virtual std::vector<std::string> status() const = 0;  // What matters most comes first.
};

}  // namespace perfhost::browsing
