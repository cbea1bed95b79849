#include "support/stack_sums.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace perfhost::samples {

void StackSums::add(const Samples& samples) {
  const auto& batch = samples.columns();
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    __builtin_prefetch(&slot(batch.stack[row], batch.location[row]));
  }
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    const StackSum sample{batch.event[row],
                          batch.thread[row],
                          batch.location[row],
                          batch.stack[row],
                          {batch.period[row], 1}};
    auto& sum = slot(sample.stack, sample.location);
    if (sum.weight.samples == 0) {
      sum = sample;
    } else if (sum.event == sample.event && sum.thread == sample.thread &&
               sum.location == sample.location) {
      sum.weight += sample.weight;
    } else {
      others_[{pack(sample.event, sample.thread), pack(sample.location, sample.stack)}] +=
          sample.weight;
    }
  }
}

std::vector<StackSum> StackSums::take() {
  std::vector<StackSum> all;
  for (const auto* sums : {&by_location_, &by_stack_}) {
    std::ranges::copy_if(sums->values(), std::back_inserter(all),
                         [](const StackSum& sum) { return sum.weight.samples != 0; });
  }
  const auto high = [](std::uint64_t pair) { return static_cast<std::uint32_t>(pair >> 32); };
  const auto low = [](std::uint64_t pair) { return static_cast<std::uint32_t>(pair); };
  for (const auto& [key, weight] : others_) {
    all.push_back({high(key.first), low(key.first), high(key.second), low(key.second), weight});
  }
  *this = {};
  return all;
}

void keep_first_event(std::vector<StackSum>& sums, const Profile& profile, const Host& host) {
  if (sums.empty()) return;
  const auto rank = [&](const StackSum& sum) {
    return std::pair(profile.event(sum.event).type == PERFHOST_DECODER_EVENT_TYPE, sum.event);
  };
  const std::uint32_t first = std::ranges::min(sums, {}, rank).event;
  if (std::erase_if(sums, [&](const StackSum& sum) { return sum.event != first; }) == 0) return;
  host.warn(fmt::format("this format shows one event, so only {} is exported (see --event)",
                        profile.event(first).name));
}

}  // namespace perfhost::samples
