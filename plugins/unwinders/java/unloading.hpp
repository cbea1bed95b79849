#pragma once

#include "unwinders/java/layout.hpp"

namespace perfhost::java {

using Time = std::uint64_t;  // In nanoseconds of CLOCK_MONOTONIC.
constexpr Time second = 1'000'000'000;

Time now();

// Watches the JVM's count of unloaded classes. What is read after a sample is what was there at
// the sample, unless a class has gone in between and left its memory to another.
class Unloading {
 public:
  Unloading(const Memory& memory, const Layout& layout);

  bool is_counted() const { return counter_ != 0; }  // Not with -XX:-UsePerfData.
  void poll(const Memory& memory);
  Time polled_at() const { return polled_at_; }
  // No class was unloaded between this time and the last poll.
  Time quiet_since() const { return quiet_since_; }

 private:
  Address counter_;
  std::uint64_t count_ = 0;
  Time polled_at_ = 0;
  Time quiet_since_ = 0;
};

}  // namespace perfhost::java
