#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <span>

#include "engine/perfdata/block_source.hpp"
#include "engine/perfdata/carried_features.hpp"
#include "engine/perfdata/deferred_chains.hpp"
#include "engine/perfdata/event_index.hpp"
#include "engine/perfdata/file_header.hpp"
#include "engine/perfdata/inflater.hpp"
#include "engine/perfdata/losses.hpp"
#include "engine/perfdata/order_queue.hpp"
#include "engine/perfdata/part_files.hpp"
#include "engine/perfdata/time_merge.hpp"

namespace perfhost::perfdata {

struct Statistics {
  std::map<std::uint32_t, std::uint64_t> other_records;  // By type.
  std::vector<std::uint64_t> samples;                    // By event.
  std::uint64_t orphan_samples = 0;                      // Their id is no event's.
};

// Yields the kernel's records of a recording in time order. It stops at the first damage, so each
// of them parses without error. It also yields the records of `stat record`, which it does not
// check.
class Reader {
 public:
  // Sees every sound record as it is stored, at its offset or that of the compressed one it is in.
  using Observer = std::function<void(const Reader&, kernel::Record, std::uint64_t offset)>;

  // The executor must outlive it. Without one, it reads ahead on a thread of its own.
  explicit Reader(Input input, Observer observer = {}, Executor* executor = nullptr);

  const Input& input() const { return input_; }
  // In the pipe format this may still grow, though in practice all of it precedes the samples.
  const Metadata& metadata() const { return header_.metadata; }
  const EventIndex& events() const { return events_; }
  const Statistics& statistics() const { return statistics_; }

  // For an event whose samples are not in the file.
  void add_event(Event event) {
    header_.metadata.events.push_back(std::move(event));
    index_new_events();
  }

  // Valid until the next call. Empty at the end.
  std::span<const TimedRecord> next();
  // The same as slices of stretches, enough to keep all threads busy. Without `ends_cleanly`,
  // samples keep their order against other records but not each other. The slices do not depend
  // on the threads.
  std::span<const Stretch> next_slices(bool ends_cleanly);
  // How much longer a stream's writer may be waited for in all. Nothing is for ever.
  using Patience = std::optional<std::chrono::nanoseconds>;
  // Reads on without yielding anything, until the end, the end of patience, or 512 MiB.
  void look_ahead(Patience& patience);
  // Whether `next` gives whole samples where the stored ones have a part of their call chains.
  bool joins_chains() const { return deferred_chains_.has_value(); }
  bool has_read_all() const { return finished_; }
  // What a pipe has so far carried of one of our own features.
  std::string_view carried(Feature feature) const { return carried_.content(feature); }
  std::uint64_t position() const { return position_; }
  std::uint64_t lost_samples() const { return losses_.total(metadata().events).samples; }
  // What the user should know of damaged or lost data, once the reading is over.
  std::vector<std::string> warnings() const;

 private:
  // A block whose records wait in the queue.
  struct HeldBlock {
    Block block;
    std::uint64_t latest_time;
  };

  std::span<const TimedRecord> next_in_order();
  void take_slices(std::size_t most_load, bool ends_cleanly);
  void retire_blocks();
  void scan();
  bool is_full() const;
  bool needs_input() const;
  bool scan_block(Block& block, bool in_file);
  void observe(std::string_view records, bool in_file);
  void refill_from_file();
  void replace(Block& current, Block next);
  void finish(std::optional<Damage> damage);
  void release_up_to(std::uint64_t time);

  std::size_t accept_samples(Block& block);
  bool accept_other(kernel::Record record);

  void accept_tool_record(kernel::Record record);
  void push_other(kernel::Record record, std::uint64_t time);
  void index_new_events();

  Input input_;
  FileHeader header_;
  EventIndex events_;
  Statistics statistics_;
  LossCounter losses_;
  CarriedFeatures carried_;
  std::optional<Damage> damage_;

  std::uint64_t position_;  // In the file, of the first record not yet scanned.
  std::uint64_t end_;
  std::uint64_t to_skip_ = 0;  // Some records are followed by data that their size leaves out.
  std::string* kept_skipped_ = nullptr;  // Where that data goes, if it is wanted.
  Executor own_executor_{std::min<std::size_t>(thread_count() - 1, 1)};
  BlockWorks works_;
  BlockSource source_;
  Block file_block_;
  Inflater inflater_;
  Block decompressed_block_;
  std::vector<HeldBlock> held_;
  std::vector<Block> retired_;  // All their records have been taken, and some may be in use.
  std::optional<PartFiles> parts_;

  OrderQueue queue_;
  std::vector<Stretch> slices_;
  std::size_t wanted_load_ = OrderQueue::slice_load;
  TimeMerge merge_;
  std::vector<TimedRecord> batch_;
  std::optional<DeferredChains> deferred_chains_;
  bool has_times_ = false;
  bool past_prelude_ = false;
  bool finished_ = false;
  std::uint64_t latest_time_ = 0;
  std::uint64_t previous_round_time_ = 0;
  std::uint64_t released_time_ = 0;
  std::optional<std::uint64_t> deferred_release_;  // Each costs a pass over the queue.

  Observer observer_;
  std::uint64_t observed_offset_ = 0;
};

}  // namespace perfhost::perfdata
