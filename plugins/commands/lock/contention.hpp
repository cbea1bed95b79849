#pragma once

#include <perfhost/profile.hpp>
#include <unordered_map>
#include <vector>

#include "lock_type.hpp"
#include "locks.hpp"

namespace perfhost::lock {

// A thread's call on a lock.
struct Call {
  Call(const Sample& sample, const Lock& called, std::uint64_t own_address)
      : lock(&called),
        address(own_address),
        time(sample.time),
        cgroup(sample.cgroup),
        event(sample.event),
        thread(sample.thread),
        stack(sample.stack),
        cpu(sample.cpu) {}

  const Lock* lock;
  std::uint64_t address;  // Of the lock, in this thread's process.
  std::uint64_t time;     // Of its sample, as are the rest.
  std::uint64_t cgroup;
  std::uint32_t event;
  std::uint32_t thread;
  std::uint32_t stack;
  std::int32_t cpu;
};

// One attempt to take a lock that was held.
struct Wait : Call {
  Wait(const Call& call, LockType waited_for)
      : Call(call), type(waited_for), begin(call.time), end(call.time) {}

  std::uint64_t length() const { return end - begin; }

  LockType type;
  std::uint64_t begin;
  std::uint64_t end;
};

struct Contention {
  Locks locks;
  std::vector<Wait> waits;
  // Where each of a program's locks was given up while others waited, in time order.
  std::unordered_map<const Lock*, std::vector<Call>> unlocks;
  std::size_t unfinished_waits = 0;  // They count up to the last thing that was recorded.
  bool has_programs = false;         // Whether their locks were recorded at all.
  bool was_saved = false;            // The recording's samples are the waits themselves.
};

}  // namespace perfhost::lock
