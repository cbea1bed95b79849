#include "engine/capture/interpreters/paused_samples.hpp"

#include <cstring>

namespace perfhost::capture {
namespace {

void put_word(std::uint64_t word, char* place) { std::memcpy(place, &word, sizeof(word)); }

}  // namespace

kernel::SampleTail tail_of(const Pause& pause) {
  return {.user_registers = {PERF_SAMPLE_REGS_ABI_64,
                             {reinterpret_cast<const char*>(pause.registers.data()),
                              pause.registers.size(), kernel::ByteOrder::native}},
          .user_stack_room = pause.has_whole_stack ? 0 : pause.stack.size(),
          .user_stack = pause.stack};
}

bool PausedSamples::add_to_earlier(const Shared& pause, const kernel::SampleLayout& layout,
                                   const kernel::SampleHead& head, std::string& out) const {
  const auto earlier = periods_.find({pause, &layout});
  if (earlier == periods_.end()) return false;
  char* period = &out[earlier->second];
  put_word(kernel::load<std::uint64_t>(period, kernel::ByteOrder::native) + head.period, period);
  return true;
}

void PausedSamples::move_to(const Shared& pause, const perf_event_attr& attributes,
                            const kernel::SampleLayout& layout, std::size_t start,
                            std::string& out) {
  // Readers take no sample to be much older than those before it.
  constexpr std::uint64_t longest_move = 5'000'000;
  const auto has = [&](std::uint64_t field) { return (attributes.sample_type & field) != 0; };
  const std::uint64_t time = layout.time({&out[start], kernel::ByteOrder::native});
  char* ip = &out[start + kernel::record_header_size + (has(PERF_SAMPLE_IDENTIFIER) ? 8 : 0)];
  put_word(pause->instruction, ip);
  put_word(time - std::min(time - pause->time, longest_move), ip + 16);  // After the pid and tid.
  // The period is the last of the head. A group's counts would not follow it.
  if (has(PERF_SAMPLE_PERIOD) && !has(PERF_SAMPLE_READ))
    periods_[{pause, &layout}] = start + layout.head_size() - 8;
}

}  // namespace perfhost::capture
