#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <span>

#include "engine/model/sample_source.hpp"
#include "engine/perfdata/event_index.hpp"
#include "engine/perfdata/order_queue.hpp"
#include "engine/sources/records/decoded_sample.hpp"
#include "engine/sources/records/history_builder.hpp"
#include "engine/sources/records/jit_sources.hpp"
#include "engine/sources/records/stack_builder.hpp"
#include "engine/sources/records/stored_names.hpp"

namespace perfhost::sources {

// Plays the kernel's records in time order for a source, and turns each sample into ids.
class Resolver {
 public:
  // `reader` has the names that the recording holds itself, and may be null.
  Resolver(model::SampleSource& source, const perfdata::Metadata& metadata,
           const perfdata::EventIndex& events, perfdata::Reader* reader);

  // A batch is begun, played to any number of times, and ended.
  void begin_batch() { jits_.refresh(); }
  void end_batch(model::Batch& batch);

  // Returns how many it has taken, which is all unless the settings ask to stay in step.
  std::size_t play(std::span<const perfdata::TimedRecord> records, model::Batch& batch);
  void play(const DecodedSample& sample, model::Batch& batch);
  void play(const events::TraceError& error, model::Batch& batch) const;

  bool met_foreign_stacks() const { return stacks_.met_foreign_stacks(); }

 private:
  template <kernel::ByteOrder Order>
  std::size_t play_in_order(std::span<const perfdata::TimedRecord> records, model::Batch& batch);
  void play_other(kernel::Record record, std::uint64_t time, model::Batch& batch);
  void play_sample(kernel::Record record, model::Batch& batch);
  model::Task& enter(const kernel::SampleHead& head, std::uint8_t mode, model::Batch& batch);
  void add_row(model::Batch& batch, std::uint32_t event, const model::Task& task,
               const kernel::SampleHead& head, LocationId location, StackId stack);
  void add_details(kernel::Record record, model::Batch& batch);
  void add_details(std::uint32_t event, std::uint8_t mode, const kernel::SampleHead& head,
                   const kernel::SampleTail& tail, model::Batch& batch);
  void follow_jit(model::Process& process, std::uint64_t time, model::Batch& batch);
  void prefetch_kernel();

  const perfdata::Metadata& metadata_;
  const perfdata::EventIndex& events_;
  const model::ReadSettings& settings_;
  model::ProcessHistory& history_;
  model::AddressLocator& locator_;
  model::Names& names_;
  StoredNames stored_;
  FileTable files_;
  JitSources jits_;
  HistoryBuilder builder_;
  StackBuilder stacks_;
  bool awaits_kernel_;

  // The last, by id and thread.
  boost::unordered_flat_map<std::pair<std::uint64_t, std::int32_t>, std::uint64_t> counter_values_;
};

}  // namespace perfhost::sources
