#include "support/stack_sums.hpp"

namespace perfhost {

// Waiting for memory is most of the cost, so each pass asks for what the next will need.
void StackSums::add(const perfhost_samples& batch, const std::uint32_t* contexts) {
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    __builtin_prefetch(&first_sum(batch.stack[row], batch.location[row]));
  }
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    const std::uint32_t first = first_sum(batch.stack[row], batch.location[row]);
    if (first != no_id) __builtin_prefetch(&sums_[first], 1);
  }
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    add({batch.event[row], contexts[row], batch.location[row], batch.stack[row],
         weight_of(batch, row)});
  }
}

std::uint32_t StackSums::find_or_start(const StackSum& sample, std::uint32_t& first) {
  const auto next = static_cast<std::uint32_t>(sums_.size());
  if (first == no_id) {
    first = next;
  } else if (const auto [entry, is_new] = others_.try_emplace(
                 {pack(sample.event, sample.context), pack(sample.location, sample.stack)}, next);
             !is_new) {
    return entry->second;
  }
  sums_.push_back({sample.event, sample.context, sample.location, sample.stack});
  return next;
}

}  // namespace perfhost
