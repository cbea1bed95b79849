#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/model/sample_source.hpp"
#include "engine/perfdata/feature_writer.hpp"
#include "engine/perfdata/losses.hpp"
#include "engine/sources/records/resolver.hpp"

namespace perfhost::sources {

// The samples of the running kernel, straight from its records.
class LiveSource final : public model::SampleSource {
 public:
  // Gives the next records, in time order, in the place of those that were there. False if there
  // are none, which ends the reading only until it is taken up again.
  using Supply = std::function<bool(std::string& records)>;

  LiveSource(const Host& host, const model::ReadSettings& settings,
             std::vector<events::Event> events, const perfdata::Features& features, Supply supply);

  const perfdata::Metadata& metadata() const { return metadata_; }
  // Takes the recorder's log of JITs so far, after the start and before the records that need it.
  void extend_jit_log(std::string_view section) { resolver_->extend_jit_log(section); }

  const std::vector<events::Event>& events() const override { return metadata_.events; }
  void start() override;
  bool fill(model::Batch& batch) override;
  model::Totals totals() const override;
  tracepoints::TracingData tracing_data() const override;

 private:
  perfdata::Metadata metadata_;
  perfdata::EventIndex index_;
  Supply supply_;
  std::unique_ptr<Resolver> resolver_;  // Null until the start.
  std::string records_;
  std::size_t played_ = 0;  // Bytes of those.

  std::uint64_t samples_ = 0;
  perfdata::LossCounter losses_;
};

}  // namespace perfhost::sources
