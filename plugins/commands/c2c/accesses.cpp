#include "accesses.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>

#include <algorithm>

#include "support/ids.hpp"

namespace perfhost::c2c {
namespace {

bool is_memory_event(const Event& event) {
  constexpr std::uint64_t needed = PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
  return (event.sample_type & needed) == needed;
}

void require_memory_events(const Profile& profile) {
  for (std::uint32_t id = 0; id < profile.event_count(); ++id) {
    if (is_memory_event(profile.event(id))) return;
  }
  throw Error(
      fmt::format("{} has no addresses and sources of data: make it with 'perfhost c2c record'",
                  profile.fact("path")));
}

class AccessReader {
 public:
  explicit AccessReader(const Profile& profile) : profile_(profile) {}

  void add(const Sample& sample) {
    if (wanted_.get(sample.event, [&] { return note_event(sample.event); }) == 0) return;
    const Outcome outcome = outcome_of(sample.data_source, sample.address != 0);
    result_.totals.add(outcome);
    if (sample.address == 0 || (outcome & bit(Counter::unparsed)) != 0) return;
    const auto cycles =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(sample.weight, UINT32_MAX));
    result_.all.push_back({sample.address, sample.physical_address, sample.ip, owner_of(sample),
                           sample.address_location, sample.location, sample.stack, sample.thread,
                           sample.cpu, cycles, outcome});
    result_.has_physical_addresses |= sample.physical_address != 0;
  }

  Accesses finish() {
    // All of the order is fixed, since samples come in any.
    std::ranges::sort(result_.all, {}, [](const Access& each) {
      return std::tuple(each.owner, each.address, each.ip, each.thread, each.data_location);
    });
    return std::move(result_);
  }

 private:
  bool note_event(std::uint32_t id) {
    const auto event = profile_.event(id);
    if (!is_memory_event(event)) return false;
    result_.events.insert(id);
    result_.has_stacks |= (event.sample_type & PERF_SAMPLE_CALLCHAIN) != 0;
    return true;
  }

  // The kernel also touches a program's memory, so the address decides and not the code.
  std::int32_t owner_of(const Sample& sample) {
    if (sample.address >> 56 == 0xff || sample.address >> 60 == power_kernel_region)
      return Access::kernel;
    return static_cast<std::int32_t>(
        pids_.get(sample.thread, [&] { return profile_.thread(sample.thread).pid; }));
  }

  static constexpr std::uint64_t power_kernel_region = 0xc;

  Profile profile_;
  Memo wanted_;  // By event.
  Memo pids_;    // By thread.
  Accesses result_;
};

}  // namespace

Accesses read_accesses(Recording& recording) {
  AccessReader reader(recording.profile());
  while (const auto samples = recording.read()) {
    for (const auto sample : *samples) reader.add(sample);
  }
  require_memory_events(recording.profile());
  return reader.finish();
}

}  // namespace perfhost::c2c
