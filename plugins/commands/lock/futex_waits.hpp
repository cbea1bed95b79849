#pragma once

#include <unordered_map>

#include "contention.hpp"
#include "lock_functions.hpp"
#include "tracepoint.hpp"

namespace perfhost::lock {

// Makes waits and unlocks of the calls of futex(2).
class FutexWaits {
 public:
  FutexWaits(const Profile& profile, Contention& found);

  bool is_recorded() const { return enter_.is_recorded() && exit_.is_recorded(); }
  void take(const Sample& sample);
  void take(const Change& change);
  // A sleep that has not ended is left out if its end may have been lost.
  void finish(bool has_lost_samples);

 private:
  // One call. A thread that wakes up and loses the lock to another makes more in the same wait.
  struct Sleep {
    Wait wait;
    const Lock* word;
    // Whether its thread, once it has the lock, must wake the word when it unlocks.
    bool must_wake = false;
    bool has_ended = false;
    bool is_retried = false;  // Its thread's next call is a sleep on the same lock.
  };

  // What has been seen of a futex.
  struct Word {
    const Lock* lock = nullptr;  // That it is part of. Null until a thread sleeps on it.
    bool is_always_contended = true;
    bool was_woken_by_sleeper = false;

    bool acts_as_mutex() const { return is_always_contended && was_woken_by_sleeper; }
  };

  struct Thread {
    std::vector<Sleep> sleeps;
    bool is_asleep = false;
    bool has_just_slept = false;  // It has made no other call since.
  };

  void enter(const Sample& sample);
  void fall_asleep(Thread& thread, const Call& call, bool inherits_priority, std::uint32_t value,
                   const Sample& sample);
  void exit(const Sample& sample);
  FutexUse use_of(std::uint32_t stack);
  void add_waits(const Thread& thread);

  const Profile& profile_;
  Contention& found_;
  Tracepoint enter_;
  Tracepoint exit_;
  std::map<std::int32_t, Thread> threads_;  // By tid.
  std::unordered_map<const Lock*, Word> words_;
  std::unordered_map<std::uint32_t, FutexUse> uses_;  // By stack.
  std::vector<Call> wakes_;
  std::uint64_t latest_time_ = 0;
};

}  // namespace perfhost::lock
