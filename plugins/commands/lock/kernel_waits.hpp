#pragma once

#include <map>

#include "contention.hpp"
#include "tracepoint.hpp"

namespace perfhost::lock {

// Pairs the tracepoints at the two ends of a wait for one of the kernel's locks.
class KernelWaits {
 public:
  KernelWaits(const Profile& profile, Contention& found);

  bool is_recorded() const { return begin_.is_recorded() && end_.is_recorded(); }
  void take(const Sample& sample);

 private:
  // A wait for a mutex, or an interrupt, can hold a wait for another lock.
  using Key = std::pair<std::int32_t, std::uint64_t>;  // The task and the address.
  struct Begun {
    Wait wait;
    std::uint64_t latest_flags;
  };

  Key key_of(const Sample& sample, std::uint64_t address) const;
  void begin(const Sample& sample);
  void end(const Sample& sample);

  const Profile& profile_;
  Contention& found_;
  Tracepoint begin_;
  Tracepoint end_;
  std::map<Key, Begun> begun_;
};

}  // namespace perfhost::lock
