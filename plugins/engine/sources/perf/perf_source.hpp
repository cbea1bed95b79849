#pragma once

#include <memory>
#include <optional>
#include <span>

#include "engine/model/sample_source.hpp"
#include "engine/perfdata/reader.hpp"
#include "engine/sources/hardware-trace/trace_merger.hpp"
#include "engine/sources/records/resolver.hpp"

namespace perfhost::sources {

// The samples of a perf.data file or pipe, with those of its hardware trace.
class PerfSource final : public model::SampleSource {
 public:
  PerfSource(const Host& host, perfdata::Input input, const model::ReadSettings& settings);

  const perfdata::Reader& reader() const { return reader_; }

  // Reads the rest for the reader's statistics alone.
  void skip_to_end() {
    while (!reader_.next().empty()) {
    }
  }

  const std::vector<events::Event>& events() const override { return reader_.metadata().events; }
  void start() override;
  bool fill(model::Batch& batch) override;
  model::Totals totals() const override;
  model::Remedy why_empty() const override;
  std::uint64_t bytes_read() const override { return reader_.position(); }
  tracepoints::TracingData tracing_data() const override;

 private:
  void try_trace();
  bool fill_from_trace(Resolver& resolver, model::Batch& batch);

  perfdata::Reader reader_;
  std::unique_ptr<hardware_trace::TraceMerger> trace_;
  std::unique_ptr<Resolver> resolver_;  // Null until the start.
  std::span<const perfdata::Stretch> unplayed_;
  std::span<const hardware_trace::TraceItem> unplayed_items_;
};

// Null if the source is of another kind.
const perfdata::Reader* reader_of(const model::SampleSource& source);

}  // namespace perfhost::sources
