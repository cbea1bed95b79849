#pragma once

#include <perfhost/host.hpp>
#include <string>
#include <vector>

#include "engine/events/event.hpp"
#include "engine/model/address_locator.hpp"
#include "engine/model/batch.hpp"
#include "engine/model/description.hpp"
#include "engine/model/names.hpp"
#include "engine/model/process_history.hpp"
#include "engine/model/read_settings.hpp"
#include "engine/tracepoints/tracing_data.hpp"

namespace perfhost::model {

struct Remedy {
  std::string cause;
  std::string fix;
};

// What a source has met so far.
struct Totals {
  std::uint64_t samples = 0;  // As stored: a decoder, or a group's counters, make more.
  std::uint64_t lost_samples = 0;
  std::vector<std::string> damage;      // Warnings of data that is damaged or lost.
  std::vector<std::string> shortfalls;  // Warnings of data that could not be made into samples.
  bool has_skipped_trace = false;
};

// Where samples come from: a file, the running kernel, or another profiler. It fills batches with
// ids, and keeps what they stand for.
class SampleSource {
 public:
  SampleSource(const Host& host, ReadSettings settings);
  SampleSource(const SampleSource&) = delete;
  SampleSource& operator=(const SampleSource&) = delete;
  virtual ~SampleSource() = default;

  // A stream may add some as it is read.
  virtual const std::vector<events::Event>& events() const = 0;

  // Called once before the first batch, when the settings are final.
  virtual void start() {}

  // Adds the next samples to an empty batch, which may be none. False at the end. What the batch
  // points to lives until the next call.
  virtual bool fill(Batch& batch) = 0;

  virtual Totals totals() const = 0;
  virtual Remedy why_empty() const { return {"none were taken", ""}; }
  virtual std::uint64_t bytes_read() const { return 0; }
  virtual tracepoints::TracingData tracing_data() const { return {}; }

  const Host& host() const { return host_; }
  ReadSettings& settings() { return settings_; }
  const ReadSettings& settings() const { return settings_; }
  const Description& description() const { return description_; }
  const symbols::Origin& origin() const { return origin_; }
  Catalog& catalog() { return catalog_; }
  const Catalog& catalog() const { return catalog_; }
  ProcessHistory& history() { return history_; }
  Names& names() { return names_; }
  Executor& executor() { return executor_; }

  // The location of code, by the mappings of the present.
  LocationId locate(const Task& task, std::uint64_t address);
  // That of code or a variable, at any time if the history keeps the past.
  LocationId locate_at(ThreadId thread, std::uint64_t time, std::uint64_t address);

 protected:
  // A constructor calls this before any file is added.
  void describe(Description description, timespec modified = {}, std::string kernel_build_id = {});

  void set_sample_times(Range times) { description_.sample_times = times; }

 private:
  using Lookup = LocationId (AddressLocator::*)(const Spaces&, std::uint64_t);
  LocationId look_up(Lookup how, const Process& process, std::uint64_t address);

  Host host_;
  ReadSettings settings_;
  Description description_;
  symbols::Origin origin_;
  Catalog catalog_;
  ProcessHistory history_{catalog_};
  Executor executor_;  // After the catalog, so that its threads end before the binaries do.
  Names names_;
  std::optional<AddressLocator> locator_;
};

}  // namespace perfhost::model
