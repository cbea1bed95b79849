#include "support/stack_sums.hpp"

#include <algorithm>
#include <ranges>

namespace perfhost {

namespace {

std::uint64_t digest_of(const StackSum& sum) {
  return digest_with(digest_with(0, pack(sum.event, sum.context)), pack(sum.location, sum.stack));
}

}  // namespace

// Waiting for memory is most of the cost, so each pass asks for what the next will need.
void StackSums::add(const perfhost_samples& batch, const std::uint32_t* contexts,
                    std::uint32_t* indexes) {
  constexpr std::uint32_t most_at_once = 256;
  const auto sample_at = [&](std::uint32_t row) {
    return StackSum{batch.event[row], contexts[row], batch.location[row], batch.stack[row],
                    weight_of(batch, row)};
  };
  for (std::uint32_t start = 0; start < batch.count; start += most_at_once) {
    const auto rows = std::views::iota(start, std::min(start + most_at_once, batch.count));
    for (const std::uint32_t row : rows)
      __builtin_prefetch(&first_sum(batch.stack[row], batch.location[row]));
    for (const std::uint32_t row : rows) {
      const std::uint32_t first = first_sum(batch.stack[row], batch.location[row]);
      if (first == no_id) continue;
      __builtin_prefetch(&sums_[first], 1);
      others_.prefetch(digest_of(sample_at(row)));
    }
    for (const std::uint32_t row : rows) {
      const std::uint32_t index = add(sample_at(row));
      if (indexes != nullptr) indexes[row] = index;
    }
  }
}

std::uint32_t StackSums::find_or_start(const StackSum& sample, std::uint32_t& first) {
  const auto next = static_cast<std::uint32_t>(sums_.size());
  if (first == no_id) {
    first = next;
  } else {
    const std::uint32_t known = others_.find(
        digest_of(sample), [&](std::uint32_t index) { return sums_[index].is_like(sample); });
    if (known != no_id) return known;
    others_.add(digest_of(sample), next);
  }
  sums_.push_back({sample.event, sample.context, sample.location, sample.stack});
  return next;
}

}  // namespace perfhost
