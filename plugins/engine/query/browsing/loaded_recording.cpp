#include "engine/query/browsing/loaded_recording.hpp"

namespace perfhost::browsing {

void LoadedRecording::read() {
  if (recording_.has_details()) recording_.ask_for_details();
  while (const auto* batch = recording_.next()) keep(*batch);
}

void LoadedRecording::keep(const model::Batch& batch) {
  auto& chunk = chunks_.emplace_back();
  chunk.samples.reserve(batch.count);
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    chunk.samples.push_back({sums_.add(batch, row, batch.ip[row], batch.weight(row)),
                             batch.cpu[row], batch.time[row], batch.period[row]});
  }
  chunk.details = batch.details;
  chunk.core_type = batch.core_type;
  chunk.wait = batch.wait;
  chunk.sample_count = batch.sample_count;
  for (const auto& payload : chunk.details.payload) chunk.payloads += view(payload);
  const char* copy = chunk.payloads.data();
  for (auto& payload : chunk.details.payload) {
    payload.data = copy;
    copy += payload.length;
  }
}

void LoadedRecording::replay(const Visitor& visit) const {
  const auto& examples = sums_.examples();
  model::Batch batch;
  std::vector<Weight> weights;
  for (const auto& chunk : chunks_) {
    batch.clear();
    weights.clear();
    for (const auto& [example, cpu, time, period] : chunk.samples) {
      const std::uint32_t row = batch.add_row();
      batch.event[row] = examples.event[example];
      batch.thread[row] = examples.thread[example];
      batch.location[row] = examples.location[example];
      batch.stack[row] = examples.stack[example];
      batch.ip[row] = examples.ip[example];
      batch.cpu[row] = cpu;
      batch.time[row] = time;
      batch.period[row] = period;
      batch.is_rejected.push_back(examples.rejects(example) ? 1 : 0);
      weights.push_back({period, chunk.sample_count.empty() ? 1 : chunk.sample_count[row]});
    }
    batch.details = chunk.details;
    batch.core_type = chunk.core_type;
    batch.wait = chunk.wait;
    visit(batch, weights);
  }
}

std::vector<bool> LoadedRecording::sampled_events() {
  std::vector<bool> sampled(recording_.events().size());
  for (std::uint32_t event = 0; event < sampled.size(); ++event)
    sampled[event] = sums_.total_of(event).samples != 0;
  return sampled;
}

}  // namespace perfhost::browsing
