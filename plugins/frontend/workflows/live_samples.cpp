#include "frontend/workflows/live_samples.hpp"

#include <algorithm>

namespace perfhost::frontend {
namespace {

constexpr std::uint64_t whole_sample = 1024;
constexpr std::uint64_t faded_sample = whole_sample / 70;  // (7/8) ^ fading_refreshes.

Stream for_watching(Stream stream) {
  stream.settings.keeps_rejected = true;
  stream.settings.downloads = false;  // One would freeze the display.
  stream.settings.advice = model::Advice::none;
  return stream;
}

}  // namespace

LiveSamples::LiveSamples(const Host& host, const kernel::Machine& machine, const Stream& stream)
    : records_(host, machine, for_watching(stream),
               [this] { return std::exchange(waiting_, std::nullopt); }),
      recording_(records_.make_source(host)) {
  if (recording_.has_details()) recording_.ask_for_details();
}

void LiveSamples::add(std::string_view records) {
  waiting_ = records;
  while (const auto* batch = recording_.next()) sum(*batch);
}

void LiveSamples::sum(const model::Batch& batch) {
  if (batch.count == 0) return;
  const auto contexts =
      sample_keys_ ? sample_keys_->contexts_of(batch) : std::span<const grouping::TupleId>();
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    const grouping::TupleId distinction = contexts.empty() ? 0 : contexts[row];
    distinctions_ = std::max(distinctions_, distinction);
    next_.add(batch, row, distinction, {batch.period[row] * whole_sample, whole_sample});
  }
}

void LiveSamples::refresh(bool drops_older) {
  ++age_;
  shown_ = std::exchange(next_, {});
  if (drops_older) return;
  for (std::uint32_t row = 0; row < shown_.examples().count; ++row) {
    const auto [period, samples] = shown_.weights()[row];
    const Weight left{period - period / 8, samples - samples / 8};
    if (left.samples > faded_sample)
      next_.add(shown_.examples(), row, shown_.distinction(row), left);
  }
}

void LiveSamples::distinguish_by(const std::vector<grouping::KeyProvider>& keys) {
  sample_keys_.reset();
  if (keys.empty()) return;
  sample_keys_.emplace(keys, recording_);
  shown_ = {};
  next_ = {};
}

LiveSamples::Size LiveSamples::size() const {
  const auto& catalog = recording_.catalog();
  // Each figure is a rough cost, with that of the tables that it indexes.
  return {128 * (catalog.threads.size() + catalog.locations.size() + distinctions_) +
              std::size_t{24} * catalog.stacks.size() + 1024 * catalog.files.size(),
          static_cast<std::size_t>(std::ranges::count(catalog.files, true, &model::File::was_hit))};
}

std::uint64_t LiveSamples::unit() const { return whole_sample; }

// An event has its place on the display before it has samples.
std::vector<bool> LiveSamples::sampled_events() {
  std::vector<bool> sampled;
  for (const auto& event : recording_.events()) {
    sampled.push_back(sampled.empty() || !event.is_dummy());
  }
  return sampled;
}

}  // namespace perfhost::frontend
