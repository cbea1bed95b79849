#include "engine/sources/live/live_source.hpp"

#include <algorithm>
#include <utility>

#include "engine/perfdata/tracing_data.hpp"
#include "engine/sources/records/describe.hpp"

namespace perfhost::sources {

LiveSource::LiveSource(const Host& host, const model::ReadSettings& settings,
                       std::vector<events::Event> events, const perfdata::Features& features,
                       Supply supply)
    : SampleSource(host, settings),
      metadata_{.is_pipe_format = true, .events = std::move(events), .features = features},
      supply_(std::move(supply)) {
  for (const auto& event : metadata_.events) index_.add(event);
  auto description = description_of(metadata_, "the live profile");
  description.is_stream = true;
  describe(std::move(description));
}

void LiveSource::start() {
  settings().stacks =
      settings().stacks && std::ranges::any_of(events(), &events::Event::has_stacks);
  resolver_ = std::make_unique<Resolver>(*this, metadata_, index_, nullptr);
}

bool LiveSource::fill(model::Batch& batch) {
  constexpr std::size_t batch_size = 512;
  if (played_ == records_.size()) {
    records_.clear();
    played_ = 0;
    if (!supply_(records_)) return false;
  }
  auto& resolver = *resolver_;
  resolver.begin_batch();
  for (std::size_t count = 0; played_ < records_.size() && count < batch_size; ++count) {
    const kernel::Record record(&records_[played_], kernel::ByteOrder::native);
    const bool is_sample = record.type() == PERF_RECORD_SAMPLE;
    const auto& layout = index_.layout_of(record);
    const std::uint64_t time = is_sample ? layout.time(record) : layout.trailer_time(record);
    if (!resolver.play(perfdata::TimedRecord{time, record.data()}, batch)) break;
    if (is_sample) ++samples_;
    if (record.type() == PERF_RECORD_LOST || record.type() == PERF_RECORD_LOST_SAMPLES)
      losses_.count(record, events(), index_.event_of(record), time);

    played_ += record.size();
  }
  resolver.end_batch(batch, Resolver::Order::as_played);
  return true;
}

model::Totals LiveSource::totals() const {
  const auto losses = losses_.total(events());
  return {samples_, losses.samples, describe_losses(losses, events())};
}

tracepoints::TracingData LiveSource::tracing_data() const {
  const auto feature = metadata_.feature(perfdata::Feature::tracing_data);
  return perfdata::read_tracing_data(feature ? feature->rest() : "");
}

}  // namespace perfhost::sources
