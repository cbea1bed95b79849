#include "engine/query/browsing/summed_samples.hpp"

namespace perfhost::browsing {

std::uint32_t SummedSamples::add(const model::Batch& batch, std::uint32_t row,
                                 std::uint64_t distinction, const Weight& weight) {
  const grouping::TupleId thread = contexts_.extend(
      grouping::Tuples::empty, pack(batch.thread[row], batch.rejects(row) ? 1 : 0));
  const std::uint32_t index = sums_.add({batch.event[row], contexts_.extend(thread, distinction),
                                         batch.location[row], batch.stack[row], weight});
  if (index == examples_.count) {
    examples_.add_copy(batch, row, {});
    weights_.emplace_back();
    distinctions_.push_back(distinction);
    totals_.resize(std::max<std::size_t>(totals_.size(), batch.event[row] + 1));
    if (!batch.details.empty()) {
      auto& payload = examples_.details.payload.back();
      payload = borrow(payloads_.emplace_back(view(payload)));
    }
  }
  weights_[index] = sums_.all()[index].weight;
  totals_[batch.event[row]] += weight;
  return index;
}

}  // namespace perfhost::browsing
