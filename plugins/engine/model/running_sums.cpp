#include "engine/model/running_sums.hpp"

#include <utility>

#include "engine/model/catalog_draft.hpp"

namespace perfhost::model {

void RunningSums::take_out(std::size_t slot, Batch& batch) {
  const auto sum = std::exchange(sums_[slot], {});
  if (sum.weight.samples == 0) return;
  const auto& example = examples_[slot];
  const std::uint32_t row = batch.add_row();
  batch.event[row] = example.event;
  batch.thread[row] = example.thread;
  batch.location[row] = example.location;
  batch.stack[row] = example.stack;
  batch.cpu[row] = example.cpu;
  batch.time[row] = sum.time;
  batch.period[row] = sum.weight.period;
  batch.ip[row] = example.ip;
  batch.sample_count.push_back(sum.weight.samples);
  batch.cut.push_back(Cut::Cause::none);
}

void RunningSums::offer(std::uint64_t digest, Batch& batch, std::uint32_t row) {
  const std::size_t slot = slot_of(digest);
  if (digest == no_digest || sums_[slot].digest == digest ||
      CatalogDraft::is_draft(batch.location[row] | batch.stack[row]))
    return;
  // Most kinds are rare, so one that has grown since the last offer stays.
  const auto samples = static_cast<std::uint32_t>(sums_[slot].weight.samples);
  if (std::exchange(examples_[slot].samples_at_last_offer, samples) != samples) return;
  take_out(slot, batch);
  sums_[slot].digest = digest;
  examples_[slot] = {batch.event[row], batch.thread[row], batch.location[row],
                     batch.stack[row], batch.ip[row],     batch.cpu[row]};
}

void RunningSums::flush(Batch& batch) {
  for (std::size_t slot = 0; slot < sums_.size(); ++slot) take_out(slot, batch);
}

}  // namespace perfhost::model
