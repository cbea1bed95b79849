#pragma once

#include <span>

#include "engine/model/sample_source.hpp"
#include "engine/perfdata/event_index.hpp"
#include "engine/sources/records/guests.hpp"
#include "engine/sources/records/history_builder.hpp"
#include "engine/sources/records/jit_sources.hpp"
#include "engine/sources/records/slice_resolver.hpp"
#include "engine/sources/records/slicer.hpp"
#include "engine/sources/records/stored_names.hpp"

namespace perfhost::sources {

// Plays the kernel's records for a source, and has all threads turn its samples into ids.
class Resolver {
 public:
  enum class Order : std::uint8_t {
    as_played,
    by_time,  // Within each slice.
    summed    // As ReadSettings::sums allows.
  };

  // `reader` has the names that the recording holds itself, and may be null.
  Resolver(model::SampleSource& source, const perfdata::Metadata& metadata,
           const perfdata::EventIndex& events, perfdata::Reader* reader);

  // An empty batch is begun, played to any number of times, and ended. What is played must stay in
  // place until then.
  void begin_batch();
  void end_batch(model::Batch& batch, Order order);
  // After the last batch: adds the sums that are still running, and frees memory for naming.
  void finish(model::Batch& batch);

  // Returns how many it has taken. The batch must end if that is not all.
  std::size_t play(std::span<const perfdata::Stretch> stretches, model::Batch& batch);
  bool play(perfdata::TimedRecord record, model::Batch& batch);
  void play(const DecodedSample& sample) { slicer_.add(sample); }
  void play(const events::TraceError& error, model::Batch& batch) const;

  // For a live source, between batches: the log of JITs so far.
  void extend_jit_log(std::string_view section) {
    stored_.load_jit_log(section);
    jits_.read_logs();
  }

  bool met_foreign_stacks() const { return tables_.met_foreign_stacks; }

 private:
  void play_other(kernel::Record record, std::uint64_t time, model::Batch& batch);
  void prefetch_kernel();
  void commit(Slice& slice, model::Batch& batch, std::uint32_t first_row, std::uint32_t end_row);

  const perfdata::Metadata& metadata_;
  const perfdata::EventIndex& events_;
  const model::ReadSettings& settings_;
  model::Catalog& catalog_;
  model::ProcessHistory& history_;
  model::Names& names_;
  Executor& executor_;
  StoredNames stored_;
  FileTable files_;
  JitSources jits_;
  Guests guests_;
  HistoryBuilder builder_;
  Slicer slicer_;
  StackTables tables_;
  PerThread<SliceResolver> workers_;
  std::function<void(model::Batch&)> stitch_calls_;  // Optional.
  bool awaits_kernel_;
};

}  // namespace perfhost::sources
