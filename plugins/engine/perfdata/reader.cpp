#include "engine/perfdata/reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/perfdata/encoder.hpp"
#include "engine/perfdata/losses.hpp"
#include "engine/perfdata/metadata_records.hpp"
#include "engine/perfdata/trace_error.hpp"
#include "engine/perfdata/tracing_data.hpp"

namespace perfhost::perfdata {
namespace {

using kernel::MalformedData;
using kernel::Record;

// What is new within some slices costs more than what was known before them, so they start few.
constexpr std::size_t most_slices = 128;
// Each of their samples becomes a row, and the rows should stay in the cache.
constexpr std::size_t most_ordered_slices = 48;
// With so many, they end where the released records do, rather than hold another round.
constexpr std::size_t enough_slices = 12;
constexpr std::uint64_t unbounded = UINT64_MAX;

// A recording without round marks would be held whole. Past this, the older half is let go.
constexpr std::size_t most_held_bytes = 512 << 20;

std::uint64_t end_of_data(const Metadata& metadata) {
  const auto& data = metadata.data;
  return data.size == 0 ? unbounded : data.offset + std::min(data.size, unbounded - data.offset);
}

void check_header(Record record) {
  // A type that we do not know is skipped, but these cannot be records at all.
  const bool misaligned = record.type() < first_tool_record && record.size() % 8 != 0;
  if (record.size() < kernel::record_header_size || record.type() == 0 ||
      record.type() > UINT16_MAX || misaligned) {
    throw MalformedData(
        fmt::format("a record claims type {} and size {}", record.type(), record.size()));
  }
}

}  // namespace

Reader::Reader(Input input, Observer observer, Executor* executor)
    : input_(std::move(input)),
      header_(read_file_header(input_)),
      position_(metadata().data.offset),
      end_(end_of_data(metadata())),
      works_{executor != nullptr ? *executor : own_executor_, metadata().order},
      source_(input_, works_, position_, end_),
      inflater_(input_, works_, end_),
      queue_(events_, metadata().order),
      observer_(std::move(observer)) {
  index_new_events();
  if (!metadata().is_pipe_format) works_.events = events_;
  if (metadata().features.contains(Feature::directory_format) && !input_.folder.empty())
    parts_.emplace(input_.folder, metadata().order);
  while (metadata().is_pipe_format && !past_prelude_ && !finished_) scan();
  if (metadata().events.empty()) {
    throw std::runtime_error(fmt::format("{} ends or is damaged at offset {}, before any event",
                                         input_.name, position_));
  }
  name_tracepoints(header_.metadata);
}

std::span<const TimedRecord> Reader::next() {
  if (!deferred_chains_) return next_in_order();
  for (auto& chains = *deferred_chains_;;) {
    const auto records = next_in_order();
    try {
      records.empty() ? chains.finish() : chains.add(records);
    } catch (const MalformedData& error) {
      if (!damage_) damage_ = Damage{position_, error.what()};
    }
    if (const auto joined = chains.take(); !joined.empty() || records.empty()) return joined;
  }
}

std::span<const TimedRecord> Reader::next_in_order() {
  take_slices(1, true);
  batch_.clear();
  merge_.run(slices_, events_, metadata().order,
             [this](std::size_t, TimedRecord record) { batch_.push_back(record); });
  return batch_;
}

std::span<const Stretch> Reader::next_slices(bool ends_cleanly) {
  if (!deferred_chains_) {
    take_slices(wanted_load_, ends_cleanly);
    wanted_load_ = std::min(2 * wanted_load_, (ends_cleanly ? most_ordered_slices : most_slices) *
                                                  OrderQueue::slice_load);
    return slices_;
  }
  const auto records = next();
  slices_.clear();
  for (const auto& record : records) {
    slices_.push_back(stretch_of(record, events_, metadata().order));
    slices_.back().place = slices_.size();
    slices_.back().ends_slice = slices_.size() % OrderQueue::slice_load == 0;
  }
  return slices_;
}

void Reader::take_slices(std::size_t most_load, bool ends_cleanly) {
  for (auto& block : std::exchange(retired_, {})) works_.pool.give(std::move(block));
  slices_.clear();
  // Somebody may be waiting for the samples of a stream.
  const std::size_t enough = input_.seekable ? enough_slices * OrderQueue::slice_load : 1;
  for (std::size_t load = 0; load < most_load;) {
    if (queue_.has_released()) {
      load += queue_.take_slice(slices_, ends_cleanly);
    } else if (finished_ && load == 0) {
      held_.clear();
      return works_.pool.clear();
    } else if (finished_ || load >= enough || retired_.size() >= most_slices) {
      return;
    } else {
      retire_blocks();
      scan();
    }
  }
}

void Reader::retire_blocks() {
  const auto taken = std::ranges::find_if(
      held_, [this](const HeldBlock& held) { return held.latest_time > released_time_; });
  for (auto& [block, time] : std::span(held_.begin(), taken)) {
    slices_.empty() ? works_.pool.give(std::move(block)) : retired_.push_back(std::move(block));
  }
  held_.erase(held_.begin(), taken);
}

// Queues records up to the end of a round or of a block, and releases what is safe to.
void Reader::scan() {
  try {
    if (scan_block(decompressed_block_, false)) return;
    if (inflater_.has_output()) {
      replace(decompressed_block_, inflater_.take());
    } else if (scan_block(file_block_, true)) {
      return;
    } else if (!inflater_.has_output()) {
      refill_from_file();
    }
  } catch (const MalformedData& error) {
    finish(Damage{position_, error.what()});
  }
  if (finished_) return;
  release_up_to(is_full() && !held_.empty() ? held_[held_.size() / 2].latest_time : 0);
}

bool Reader::is_full() const {
  return held_.size() * Block::capacity + queue_.footprint() > most_held_bytes;
}

bool Reader::needs_input() const {
  const auto unread = file_block_.unread();
  return !inflater_.has_output() &&
         (unread.size() < kernel::record_header_size ||
          Record(unread.data(), metadata().order).size() > unread.size());
}

void Reader::look_ahead(Patience& patience) {
  if (finished_ || is_full()) return;
  if (!patience) source_.read_whole_blocks();
  deferred_release_ = released_time_;
  while (!finished_ && !is_full() && (!patience || !needs_input() || source_.await(*patience)))
    scan();
  release_up_to(std::exchange(deferred_release_, std::nullopt).value_or(released_time_));
}

// Returns true at the end of a round.
bool Reader::scan_block(Block& block, bool in_file) {
  const auto order = metadata().order;
  const auto consume = [&](std::size_t count) {
    block.consume(count);
    if (in_file) position_ += count;
  };
  const auto take = [&](std::size_t count) {
    if (observer_) [[unlikely]] {
      observe(block.unread().substr(0, count), in_file);
    }
    consume(count);
  };
  for (;;) {
    if (to_skip_ != 0 && in_file) [[unlikely]] {
      const auto skipped = std::min<std::uint64_t>(to_skip_, block.unread().size());
      if (kept_skipped_ != nullptr) kept_skipped_->append(block.unread().substr(0, skipped));
      to_skip_ -= skipped;
      if (to_skip_ == 0) kept_skipped_ = nullptr;
      consume(skipped);
    }
    const auto unread = block.unread();
    if (unread.size() < kernel::record_header_size) return false;
    const Record record(unread.data(), order);
    check_header(record);
    if (record.size() > unread.size()) return false;
    if (record.type() == PERF_RECORD_SAMPLE) [[likely]] {
      take(accept_samples(block));
      continue;
    }
    const bool is_compressed =
        record.type() == compressed_record || record.type() == compressed2_record;
    if (is_compressed && !in_file) throw MalformedData("a compressed record holds another");
    const bool ends_round = accept_other(record);
    if (is_compressed) inflater_.feed(record, position_);
    take(record.size());
    if (ends_round || is_compressed) return ends_round;
  }
}

void Reader::observe(std::string_view records, bool in_file) {
  for (std::size_t start = 0; start < records.size();) {
    const Record record(records.data() + start, metadata().order);
    if (in_file) observed_offset_ = position_ + start;
    observer_(*this, record, observed_offset_);
    start += record.size();
  }
}

void Reader::refill_from_file() {
  // Only the start of a stream can announce a trace.
  if (past_prelude_) source_.take_start();
  while (auto block = source_.next()) {
    const std::size_t size = block->unread().size();
    if (to_skip_ < size || kept_skipped_ != nullptr) return replace(file_block_, std::move(*block));
    to_skip_ -= size;
    position_ += size;
    works_.pool.give(std::move(*block));
  }
  const bool mid_record =
      !file_block_.unread().empty() || !decompressed_block_.unread().empty() || to_skip_ != 0;
  const bool is_cut = mid_record || (end_ != unbounded && position_ < end_);
  if (parts_ && !is_cut) {
    if (Block block = works_.pool.take(); parts_->fill(block, events_))
      return replace(file_block_, std::move(block));
  }
  if (is_cut) {
    finish(Damage{position_, "the data is truncated"});
  } else if (parts_ && !parts_->damaged_name().empty()) {
    finish(Damage{position_, parts_->damaged_name() + " is truncated"});
  } else if (end_ == unbounded && !metadata().is_pipe_format) {
    finish(Damage{position_, "the data ends here, but the recorder did not finish the file"});
  } else {
    finish(header_.damage);
  }
}

void Reader::replace(Block& current, Block next) {
  next.prepend(current.unread());
  held_.push_back({std::exchange(current, std::move(next)), latest_time_});
}

void Reader::finish(std::optional<Damage> damage) {
  damage_ = std::move(damage);
  finished_ = true;
  release_up_to(unbounded);
}

void Reader::release_up_to(std::uint64_t time) {
  if (deferred_release_) {
    deferred_release_ = std::max(*deferred_release_, time);
    return;
  }
  released_time_ = time;
  queue_.release_up_to(time);
}

void Reader::push_other(Record record, std::uint64_t time) {
  if (!has_times_ || time == unbounded) time = 0;
  latest_time_ = std::max(latest_time_, time);
  queue_.push({.time = time, .last_time = time, .bytes = record.data(), .size = record.size()});
}

// Takes the stretch at the start, and returns its size.
std::size_t Reader::accept_samples(Block& block) {
  past_prelude_ = true;
  auto unread = block.unread();
  Stretch stretch;
  if (const auto* found = block.next_stretch(); found != nullptr && found->bytes == unread.data()) {
    stretch = *found;
  } else {
    const Record sample(unread.data(), metadata().order);
    const std::uint32_t event = events_.event_of(sample);
    if (event == EventIndex::unknown) {
      ++statistics_.orphan_samples;
      return sample.size();
    }
    if (found != nullptr)
      unread = {unread.data(), std::max(found->bytes, sample.data() + sample.size())};
    stretch = scan_stretch(unread, event, events_, metadata().order);
  }
  // A sample without a time stays after the records that came before it.
  if (stretch.time == 0) stretch.time = stretch.last_time = latest_time_;
  if (!has_times_ || stretch.time == unbounded) stretch.time = stretch.last_time = 0;
  latest_time_ = std::max(latest_time_, stretch.last_time);
  statistics_.samples[stretch.event] += stretch.samples;
  queue_.push(stretch);
  return stretch.size;
}

// Returns true at the end of a round.
bool Reader::accept_other(Record record) {
  const std::uint32_t type = record.type();
  if (type < first_tool_record) {
    kernel::validate_record(record);
    if (auto body = record.body(); type == deferred_chain_record) body.words(body.words(2)[1]);
    const std::uint32_t event = events_.event_of(record);
    const auto time = event == EventIndex::unknown ? 0 : events_.layout(event).trailer_time(record);
    if (type == PERF_RECORD_LOST || type == PERF_RECORD_LOST_SAMPLES)
      losses_.count(record, metadata().events, event, time);
    push_other(record, time);
  } else {
    accept_tool_record(record);
  }
  ++statistics_.other_records[type];
  if (type != finished_round_record) return false;
  if (input_.in_stored_order) push_other(record, 0);
  // Each buffer has now been drained since the previous round, so nothing older can follow.
  release_up_to(std::exchange(previous_round_time_, latest_time_));
  return true;
}

void Reader::accept_tool_record(Record record) {
  auto& metadata = header_.metadata;
  auto body = record.body();
  switch (record.type()) {
    case thread_map_record:
    case stat_config_record:
    case stat_record:
    case stat_round_record:
      past_prelude_ = true;
      return push_other(record, 0);
    case event_type_record:
      return carried_.accept(record);
    case tracing_data_record:
      to_skip_ = body.u32();
      if (to_skip_ != 0) kept_skipped_ = &(metadata.features[Feature::tracing_data] = {});
      return;
    case auxtrace_info_record:
      if (const auto start = source_.take_start()) {
        input_.make_seekable(Encoder(metadata.order).u64(magic).u64(pipe_header_size).bytes() +
                             *start);
      }
      return;
    case auxtrace_record:
      past_prelude_ = true;
      to_skip_ = body.u64();
      return;
    case auxtrace_error_record: {
      const std::uint64_t time = parse_trace_error(record).origin.time;
      return push_other(record, time != 0 ? time : latest_time_);
    }
    case finished_init_record:
      past_prelude_ = true;
      return;
    default:
      add_to_metadata(record, metadata, events_);
      if (metadata.events.size() != events_.size()) index_new_events();
  }
}

void Reader::index_new_events() {
  const auto& events = metadata().events;
  for (const auto& event : std::span(events).subspan(events_.size())) {
    events_.add(event);
    if (!deferred_chains_ && defers_chains(event.attributes))
      deferred_chains_.emplace(events_, metadata().order);
  }
  statistics_.samples.resize(events.size());
  // Samples cannot be ordered against mappings that carry no time: keep the file's order then.
  has_times_ =
      !input_.in_stored_order && !events.empty() && events.front().attributes.sample_id_all != 0;
}

std::vector<std::string> Reader::warnings() const {
  std::vector<std::string> all;
  if (damage_) {
    all.push_back(fmt::format("{} is damaged at offset {} ({:#x}): {}. All before that was read",
                              input_.name, damage_->offset, damage_->offset, damage_->cause));
  }
  if (statistics_.orphan_samples != 0) {
    all.push_back(fmt::format("{} samples belong to no event of the recording and were left out",
                              statistics_.orphan_samples));
  }
  std::ranges::move(describe_losses(losses_.total(metadata().events), metadata().events),
                    std::back_inserter(all));
  return all;
}

}  // namespace perfhost::perfdata
