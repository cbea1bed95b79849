#include "engine/sources/perf/perf_source.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <numeric>
#include <utility>

#include "engine/perfdata/tracing_data.hpp"
#include "engine/sources/perf/empty_recording.hpp"
#include "engine/sources/records/describe.hpp"
#include "engine/symbols/kernel/kernel_copy.hpp"

namespace perfhost::sources {

namespace {

perfdata::Input with_trace(perfdata::Input input, const model::ReadSettings& settings) {
  input.keeps_trace |= settings.hardware_trace;
  return input;
}

Resolver::Order order_for(const model::ReadSettings& settings) {
  if (settings.ordered_samples) return Resolver::Order::by_time;
  const bool needs_rows = settings.details || settings.other_records || settings.changes;
  return settings.sums && !needs_rows ? Resolver::Order::summed : Resolver::Order::as_played;
}

}  // namespace

PerfSource::PerfSource(const Host& host, perfdata::Input input, const model::ReadSettings& settings)
    : SampleSource(host, settings),
      reader_(with_trace(std::move(input), settings), {}, &executor()) {
  const auto& file = reader_.input();
  auto description = description_of(reader_.metadata(), file.name);
  if (const auto status = file.file.status(); S_ISREG(status.st_mode))
    description.mode = status.st_mode & ACCESSPERMS;
  description.is_stream = !file.seekable;
  this->settings().paths = symbols::with_kernel_copy(settings.paths, file.folder);
  describe(std::move(description), file.modified,
           std::string(reader_.metadata().build_id_of(kernel::kernel_name)));
  try_trace();
}

// The other samples are worth showing even if the trace cannot be.
void PerfSource::try_trace() try {
  if (trace_ || !settings().hardware_trace) return;
  trace_ = hardware_trace::TraceMerger::open(
      host(), reader_, origin(),
      {settings().itrace, settings().prefers_calls, settings().counts_cycles});
} catch (const Error& error) {
  host().warn(hardware_trace::why_not_decoded(error.what()));
  settings().hardware_trace = false;
}

void PerfSource::start() {
  try_trace();  // A script may have asked for it late.
  settings().stacks =
      settings().stacks && std::ranges::any_of(events(), &events::Event::has_stacks);
  resolver_ = std::make_unique<Resolver>(*this, reader_.metadata(), reader_.events(), &reader_);
}

bool PerfSource::fill(model::Batch& batch) {
  auto& resolver = *resolver_;
  if (trace_) return fill_from_trace(resolver, batch);
  const auto order = order_for(settings());
  if (unplayed_.empty()) unplayed_ = reader_.next_slices(order == Resolver::Order::by_time);
  if (unplayed_.empty()) {
    resolver.finish(batch);
    return !batch.empty();
  }
  resolver.begin_batch();
  unplayed_ = unplayed_.subspan(resolver.play(unplayed_, batch));
  resolver.end_batch(batch, order);
  return true;
}

bool PerfSource::fill_from_trace(Resolver& resolver, model::Batch& batch) {
  auto& items = unplayed_items_;
  if (items.empty()) items = trace_->next();
  if (items.empty()) return false;
  resolver.begin_batch();
  for (; !items.empty(); items = items.subspan(1)) {
    if (const auto* sample = std::get_if<DecodedSample>(items.data())) [[likely]] {
      resolver.play(*sample);
    } else if (const auto* error = std::get_if<events::TraceError>(items.data())) {
      resolver.play(*error, batch);
    } else if (!resolver.play(std::get<perfdata::TimedRecord>(items.front()), batch)) {
      break;
    }
  }
  resolver.end_batch(batch, Resolver::Order::as_played);
  return true;
}

model::Totals PerfSource::totals() const {
  const auto& statistics = reader_.statistics();
  const bool has_trace = statistics.other_records.contains(perfdata::auxtrace_record);
  model::Totals totals{.samples = std::reduce(statistics.samples.begin(), statistics.samples.end()),
                       .lost_samples = reader_.lost_samples(),
                       .damage = reader_.warnings(),
                       .has_skipped_trace = has_trace && !settings().hardware_trace};
  if (resolver_ && resolver_->met_foreign_stacks())
    totals.shortfalls.push_back(
        fmt::format("user stacks from {} cannot be unwound", description().architecture));
  if (trace_) {
    std::ranges::move(trace_->warnings(), std::back_inserter(totals.shortfalls));
  } else if (has_trace && settings().hardware_trace) {
    totals.shortfalls.push_back(
        hardware_trace::why_not_decoded("no info record at the start says what kind it is"));
  }
  return totals;
}

model::Remedy PerfSource::why_empty() const { return explain_emptiness(reader_); }

tracepoints::TracingData PerfSource::tracing_data() const {
  const auto feature = reader_.metadata().feature(perfdata::Feature::tracing_data);
  return perfdata::read_tracing_data(feature ? feature->rest() : "");
}

const perfdata::Reader* reader_of(const model::SampleSource& source) {
  const auto* perf = dynamic_cast<const PerfSource*>(&source);
  return perf != nullptr ? &perf->reader() : nullptr;
}

}  // namespace perfhost::sources
