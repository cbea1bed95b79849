#pragma once

#include <algorithm>
#include <perfhost/profile.hpp>
#include <span>

#include "support/stack_sums.hpp"

namespace perfhost::samples {

// An imported sample that has no thread is given this one.
inline bool is_placeholder(const Thread& thread) {
  return thread.pid == -1 && thread.tid == -1 && thread.name == "all";
}

inline bool have_threads(std::span<const StackSum> sums, const Profile& profile) {
  return std::ranges::any_of(
      sums, [&](const StackSum& sum) { return !is_placeholder(profile.thread(sum.thread())); });
}

}  // namespace perfhost::samples
