#include "engine/query/browsing/summed_samples.hpp"

namespace perfhost::browsing {

std::uint32_t SummedSamples::add(const model::Batch& batch, std::uint32_t row,
                                 std::uint64_t distinction, const Weight& weight) {
  const Kind kind{{batch.event[row], batch.thread[row], batch.location[row], batch.stack[row]},
                  distinction};
  const auto [entry, is_new] = rows_.try_emplace(kind, examples_.count);
  if (is_new) {
    examples_.add_copy(batch, row, {});
    weights_.emplace_back();
    distinctions_.push_back(distinction);
    totals_.resize(std::max<std::size_t>(totals_.size(), batch.event[row] + 1));
    if (!batch.details.empty()) {
      auto& payload = examples_.details.payload.back();
      payload = borrow(payloads_.emplace_back(view(payload)));
    }
  }
  weights_[entry->second] += weight;
  totals_[batch.event[row]] += weight;
  return entry->second;
}

}  // namespace perfhost::browsing
