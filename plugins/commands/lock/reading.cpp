#include "reading.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "futex_waits.hpp"
#include "kernel_waits.hpp"
#include "saved_waits.hpp"

namespace perfhost::lock {

Contention read_contention(Recording& recording) {
  const auto profile = recording.profile();
  Contention found;
  SavedWaits saved(profile, found);
  KernelWaits kernel(profile, found);
  FutexWaits futexes(profile, found);
  if (!saved.is_recorded() && !kernel.is_recorded() && !futexes.is_recorded()) {
    throw Error(fmt::format(
        "{} has the tracepoints of neither lock:contention nor futex: make it with 'perfhost lock "
        "record'",
        profile.fact("path")));
  }
  found.has_programs |= futexes.is_recorded();
  while (const auto samples = recording.read()) {
    for (const auto sample : *samples) {
      saved.take(sample);
      kernel.take(sample);
      futexes.take(sample);
    }
    for (const auto& change : samples->changes()) futexes.take(change);
  }
  futexes.finish(std::ranges::count(profile.notes(), PERFHOST_NOTE_LOST, &Note::kind) != 0);
  for (auto& [lock, unlocks] : found.unlocks) std::ranges::stable_sort(unlocks, {}, &Call::time);
  return found;
}

}  // namespace perfhost::lock
