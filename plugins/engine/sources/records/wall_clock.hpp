#pragma once

#include "engine/base/lazy.hpp"
#include "engine/perfdata/metadata.hpp"
#include "engine/symbols/jit/jit_file.hpp"
#include "perf/clocks.hpp"

namespace perfhost::sources {

// Gives the times of a recording their dates, to compare with those of files. Any thread may ask.
class WallClock {
 public:
  WallClock(const perfdata::Metadata& metadata, const symbols::Origin& origin);

  // Bounds on the date. Time 0 stands for what happened before the recording.
  kernel::Date earliest(std::uint64_t time) const;
  kernel::Date latest(std::uint64_t time) const;

  // Of a process that started then.
  symbols::Lifetime lifetime(std::uint64_t start) const;
  std::uint64_t last_sample_time() const { return last_; }  // 0 if the recording does not say.

 private:
  // The date of time 0.
  struct Epoch {
    kernel::Date date = 0;
    std::int64_t error = 0;
  };

  std::optional<Epoch> find_epoch() const;
  kernel::Date latest_by_file(std::uint64_t time) const;

  perf_event_attr attributes_{};
  bool is_of_this_machine_;
  kernel::Date modified_ = INT64_MAX;
  std::uint64_t first_ = 0;
  std::uint64_t last_ = 0;
  std::optional<Epoch> stated_;
  Lazy<std::optional<Epoch>> epoch_;
};

}  // namespace perfhost::sources
