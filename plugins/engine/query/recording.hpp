#pragma once

#include <memory>
#include <perfhost/host.hpp>

#include "engine/perfdata/reader.hpp"
#include "engine/model/batch.hpp"
#include "engine/model/core_types.hpp"
#include "engine/model/names.hpp"
#include "engine/query/read_settings.hpp"
#include "engine/query/sample_filter.hpp"

namespace perfhost::hardware_trace {
class TraceMerger;
}

namespace perfhost::tracepoints {
class Tracepoint;
class Tracepoints;
}  // namespace perfhost::tracepoints

namespace perfhost::query {

class ProgressBar;
class Quality;
class Resolver;

// An open recording: its samples in batches, and what their ids stand for.
class Recording {
 public:
  Recording(const Host& host, perfdata::Input input, const ReadSettings& settings);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  const Host& host() const { return host_; }
  const perfdata::Reader& reader() const { return reader_; }
  const std::vector<events::Event>& events() const {
    return merged_events_.empty() ? reader_.metadata().events : merged_events_;
  }
  // Whether another event has this one's samples, as its first copy.
  bool is_merged_away(std::uint32_t event) const {
    return !merged_events_.empty() && core_types_.first_copy_of(event) != event;
  }
  const CoreTypes& core_types() const { return core_types_; }
  const Catalog& catalog() const { return catalog_; }
  Names& names() { return names_; }
  SampleFilter& filter() { return filter_; }
  tracepoints::Tracepoints& tracepoints();
  // Null unless the event is a tracepoint whose format the recording has.
  const tracepoints::Tracepoint* tracepoint(std::uint32_t event);
  bool has_stacks() const;
  bool has_branches() const;
  bool has_details() const;  // Anything for the columns of Details.

  // For a reader that learns only from the events what it needs. Call these before `next`.
  void ask_for_details() { settings_.details = true; }
  void leave_out_rejected() { settings_.keeps_rejected = false; }
  void leave_out_stacks() { settings_.stacks = false; }
  ReadSettings& settings() { return settings_; }

  Resolver* resolver() { return resolver_.get(); }  // Null until `next` is called.

  // Valid until the next call. Null at the end.
  const Batch* next();
  void skip_to_end();

  // Ends the progress bar, and warns of what the user should know about the result.
  void conclude();

 private:
  void start();
  void advise();
  std::span<const perfdata::TimedRecord> take_unplayed();
  void apply_filter();
  void name_merged_events();
  void apply_core_types();

  Host host_;
  ReadSettings settings_;
  std::unique_ptr<ProgressBar> progress_;
  perfdata::Reader reader_;
  symbols::Origin origin_;
  std::shared_ptr<hardware_trace::TraceMerger> decoded_;  // Null without a hardware trace.
  CoreTypes core_types_;
  std::vector<events::Event> merged_events_;  // Empty unless cores are merged.
  Catalog catalog_;
  WorkerPool workers_;  // After the catalog, so that its threads end before the binaries do.
  Names names_;
  SampleFilter filter_;
  std::unique_ptr<Resolver> resolver_;
  std::unique_ptr<Quality> quality_;  // Null unless advice is to be given.
  std::shared_ptr<tracepoints::Tracepoints> tracepoints_;
  std::span<const perfdata::TimedRecord> unplayed_;
  Batch batch_;
  Batch unfiltered_;
};

bool has_stacks(const events::Event& event);

}  // namespace perfhost::query
