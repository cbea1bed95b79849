#include "engine/sources/records/slice_resolver.hpp"

#include <algorithm>

#include "engine/sources/records/chain_frames.hpp"
#include "engine/unwind/cursor.hpp"

namespace perfhost::sources {

using kernel::ByteOrder;
using kernel::Record;

[[gnu::always_inline]] inline void SliceResolver::add_row(std::uint32_t event,
                                                          const Setting& setting,
                                                          const kernel::SampleHead& head,
                                                          std::uint8_t mode) {
  auto& batch = *batch_;
  const std::uint32_t row = next_row_++;
  batch.event[row] = event;
  batch.thread[row] = setting.thread;
  batch.stack[row] = no_stack;
  batch.cpu[row] = head.cpu;
  batch.time[row] = head.time;
  batch.period[row] = head.period;
  batch.ip[row] = head.ip;
  locator_.prefetch(head.ip);
  auto& place = places_[row - first_row_];
  place.spaces = &setting.spaces;
  place.address = head.ip;
  place.mode = mode;
  place.is_return = false;
}

[[gnu::always_inline]] inline void SliceResolver::add_sample(Record sample, std::size_t stretch) {
  const std::uint32_t event = slice_->stretches[stretch].event;
  const auto& setting = slice_->settings[stretch];
  const auto& layout = events_.layout(event);
  if (settings_.details || (layout.has_tail() && !layout.tail_is_call_chain())) [[unlikely]] {
    return add_long_sample(sample, event, setting);
  }
  if (layout.has_tail() && settings_.stacks)
    stacks_.add_chain(setting.spaces, layout.lone_call_chain(sample), next_row_);
  add_row(event, setting, layout.head(sample), sample.mode());
  if (layout.has_tail() && stacks_.folds(setting.spaces)) [[unlikely]] {
    leave_folded_frames(sample.mode(), layout.lone_call_chain(sample));
  }
}

// For the last row.
void SliceResolver::leave_folded_frames(std::uint8_t mode, const kernel::Words& chain) {
  if (mode != PERFHOST_MODE_USER) return;
  const std::uint32_t row = next_row_ - 1;
  auto& place = places_[row - first_row_];
  if (const auto heir = heir_of_folded_start(*place.spaces->kernel, chain)) {
    place = {place.spaces, heir->address, heir->mode, heir->is_return};
    batch_->ip[row] = is_made_up(heir->address) ? 0 : heir->address;
  }
}

void SliceResolver::add_long_sample(Record sample, std::uint32_t event, const Setting& setting) {
  auto head = events_.layout(event).head(sample);
  const auto tail = events_.layout(event).tail(sample);
  const Slice::Gain own{event, head.period};
  const auto gains =
      setting.kind == Setting::Kind::gains
          ? std::span<const Slice::Gain>(slice_->gains).subspan(setting.first, setting.rows)
          : std::span(&own, 1);
  const std::uint32_t first = next_row_;
  for (const auto& gain : gains) {
    const std::uint32_t row = next_row_;
    head.period = gain.count;
    add_row(gain.event, setting, head, sample.mode());
    if (stacks_.folds(setting.spaces)) leave_folded_frames(sample.mode(), tail.call_chain);
    if (row != first) {
      repeated_rows_.push_back(row);
    } else if (settings_.stacks && !tail.user_stack.empty()) {
      unwind::prefetch_stack(sample.data() + sample.size());  // The next is most likely there.

      batch_->cut[row] = stacks_.add_copy(setting.spaces, {event, sample.mode(), head, tail}, row);
    } else if (settings_.stacks && stacks_.has_calls_in_branches(event, tail)) {
      stacks_.add_branches(setting.spaces, tail, row);
    } else if (settings_.stacks) {
      stacks_.add_chain(setting.spaces, tail.call_chain, row, stacks_.link_of(event, tail));
    }
    if (!settings_.details) continue;
    add_details(event, sample.mode(), setting.spaces, head, tail);
    batch_->details.record[row] = sample.data();
  }
}

void SliceResolver::add_decoded(const DecodedSample& sample, const Setting& setting) {
  const std::uint32_t row = next_row_;
  add_row(sample.event, setting, sample.head, sample.mode);
  if (settings_.stacks && sample.call_chain.size() != 0)
    stacks_.add_chain(setting.spaces, sample.call_chain, row);
  if (!settings_.details) return;
  const auto access = sample.access != nullptr ? *sample.access : Access();
  add_details(sample.event, sample.mode, setting.spaces, sample.head,
              {.raw = sample.payload,
               .branches = sample.branches,
               .weight = access.weight,
               .data_source = access.data_source,
               .physical_address = access.physical_address});
  batch_->details.flow[row] = sample.flow;
  batch_->details.call_depth[row] = sample.call_depth;
}

// For the last row.
void SliceResolver::add_details(std::uint32_t event, std::uint8_t mode, const model::Spaces& spaces,
                                const kernel::SampleHead& head, const kernel::SampleTail& tail) {
  auto& details = batch_->details;
  const std::uint32_t row = next_row_ - 1;
  const bool has_latencies = metadata_.events[event].has(PERF_SAMPLE_WEIGHT_STRUCT);
  const bool in_guest = model::is_guest_mode(mode);
  const auto locate_end = [&](std::uint64_t address) {
    return in_guest ? locator_.locate_in_guest(spaces, address)
                    : locator_.locate_anywhere(spaces, address);
  };
  details.address[row] = head.address;
  details.address_location[row] = in_guest ? locator_.locate_in_guest(spaces, head.address)
                                           : locator_.locate_data(spaces, head.address);
  details.physical_address[row] = tail.physical_address;
  details.weight[row] = has_latencies ? tail.weight & UINT32_MAX : tail.weight;
  if (settings_.weighs) batch_->period[row] = std::max<std::uint64_t>(details.weight[row], 1);
  details.latencies[row] = has_latencies ? static_cast<std::uint32_t>(tail.weight >> 32) : 0;
  details.data_source[row] = tail.data_source;
  details.transaction[row] = tail.transaction;
  details.cgroup[row] = tail.cgroup;
  details.data_page_size[row] = tail.data_page_size;
  details.code_page_size[row] = tail.code_page_size;
  details.payload[row] = borrow(tail.raw);
  for (std::size_t word = 0; word < tail.branches.size(); word += 3) {
    const std::uint64_t from = tail.branches[word];
    const std::uint64_t to = tail.branches[word + 1];
    slice_->branches.push_back({locate_end(from), locate_end(to), from, to,
                                kernel::branch_flags(tail.branches[word + 2], metadata_.order)});
  }
  details.branch_offsets[row + 1] = static_cast<std::uint32_t>(slice_->branches.size());
}

void SliceResolver::start(Slice& slice, model::Batch& batch, std::uint32_t first_row) {
  slice_ = &slice;
  batch_ = &batch;
  first_row_ = next_row_ = first_row;
  places_.resize(std::max<std::size_t>(places_.size(), slice.end_row - slice.first_row));
  locator_.write_to(slice.draft);
}

// The lookups wait until here, which lets their trips to memory overlap.
void SliceResolver::finish() {
  auto& batch = *batch_;
  locator_.locate_all(std::span(places_).first(next_row_ - first_row_));
  for (std::uint32_t row = first_row_; row < next_row_; ++row)
    batch.location[row] = places_[row - first_row_].answer;
  stacks_.finish(batch);
  for (const std::uint32_t row : repeated_rows_) {
    batch.stack[row] = batch.stack[row - 1];
    if (settings_.stacks) batch.cut[row] = batch.cut[row - 1];
  }
  repeated_rows_.clear();
}

// With the byte order a constant, reading a field is one load.
template <ByteOrder Order>
void SliceResolver::fill_in_order(bool sorts) {
  const auto& stretches = slice_->stretches;
  if (sorts) {
    return merge_.run(stretches, events_, Order,
                      [&](std::size_t index, perfdata::TimedRecord record)
                          __attribute__((always_inline)) {
                            if (stretches[index].samples != 0)
                              add_sample({record.bytes, Order}, index);
                          });
  }
  for (std::size_t index = 0; index < stretches.size(); ++index) {
    if (const auto& setting = slice_->settings[index]; setting.kind == Setting::Kind::decoded) {
      for (const auto* sample : std::span(slice_->decoded).subspan(setting.first, setting.rows))
        add_decoded(*sample, setting);
    } else {
      stretches[index].for_each_sample(Order, [&](Record sample) { add_sample(sample, index); });
    }
  }
}

void SliceResolver::fill(Slice& slice, model::Batch& batch, bool sorts) {
  start(slice, batch, slice.first_row);
  metadata_.order == ByteOrder::native ? fill_in_order<ByteOrder::native>(sorts)
                                       : fill_in_order<ByteOrder::swapped>(sorts);
  finish();
}

void SliceResolver::sift(Slice& slice) {
  auto& batch = slice.sifted;
  auto& sieve = sieve_ ? *sieve_ : sieve_.emplace(events_, settings_, stacks_, metadata_.order);
  const auto passed = sieve.sift(slice);
  std::uint32_t rows = 0;
  for (const auto& each : passed) {
    const auto& setting = slice.settings[each.stretch];
    rows += setting.kind == Setting::Kind::gains ? setting.rows : 1;
  }
  batch.clear();
  batch.resize(rows);
  batch.sample_count.resize(rows, 1);
  batch.cut.resize(rows);
  start(slice, batch, 0);
  for (auto& each : passed) {
    each.row = next_row_;
    add_sample({each.bytes, metadata_.order}, each.stretch);
  }
  finish();
  for (const auto& each : passed) sieve.sums().offer(each.digest, batch, each.row);
}

}  // namespace perfhost::sources
