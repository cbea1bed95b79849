#include "engine/sources/records/resolver.hpp"

#include <algorithm>

#include "engine/perfdata/format.hpp"
#include "engine/perfdata/trace_error.hpp"
#include "engine/sources/records/call_stitcher.hpp"
#include "engine/sources/records/changes.hpp"

namespace perfhost::sources {

using kernel::Record;
using model::Batch;

Resolver::Resolver(model::SampleSource& source, const perfdata::Metadata& metadata,
                   const perfdata::EventIndex& events, perfdata::Reader* reader)
    : metadata_(metadata),
      events_(events),
      settings_(source.settings()),
      catalog_(source.catalog()),
      history_(source.history()),
      names_(source.names()),
      executor_(source.executor()),
      stored_(source.host(), reader, catalog_, settings_),
      files_(catalog_, metadata, source.origin(), &stored_),
      jits_(catalog_, files_, stored_, metadata, source.origin()),
      guests_(catalog_, metadata, source.origin()),
      builder_(history_, catalog_, files_, {&jits_, &guests_, true, &source.description()}),
      slicer_(catalog_, history_, guests_, metadata, events),
      tables_(metadata, source),
      workers_(executor_),
      awaits_kernel_(std::ranges::any_of(
          metadata.events, [](const auto& event) { return !event.attributes.exclude_kernel; })) {
  if (!settings_.stitches_calls) return;
  if (std::ranges::none_of(metadata.events, CallStitcher::can_stitch)) {
    source.host().warn("--stitch-lbr needs samples by --call-graph lbr, from Linux 5.7 or later");
  } else if (settings_.stacks) {
    stitch_calls_ = CallStitcher(catalog_, metadata, events, settings_.most_frames);
  }
}

void Resolver::begin_batch() {
  jits_.refresh();
  slicer_.restart();
}

std::size_t Resolver::play(std::span<const perfdata::Stretch> stretches, Batch& batch) {
  for (std::size_t index = 0; const auto& stretch : stretches) {
    if (stretch.samples == 0) {
      // No copy is kept of what guests have mapped, so their samples stay in step too.
      if ((settings_.in_step && slicer_.rows() != 0) || slicer_.has_guests()) return index;
      play_other({stretch.bytes, metadata_.order}, stretch.time, batch);
    }
    slicer_.add(stretch);
    if (stretch.ends_slice) slicer_.end_slice();
    ++index;
  }
  return stretches.size();
}

bool Resolver::play(perfdata::TimedRecord record, Batch& batch) {
  const auto stretch = perfdata::stretch_of(record, events_, metadata_.order);
  return stretch.size == 0 || play({&stretch, 1}, batch) != 0;
}

// The kernel is slow to list its symbols, so ask before the first sample needs one.
void Resolver::prefetch_kernel() {
  const auto* code = history_.kernel().image.last_from(UINT64_MAX);
  if (code == nullptr) return;
  awaits_kernel_ = false;
  names_.prefetch({code->start, code->file});
}

void Resolver::play_other(Record record, std::uint64_t time, Batch& batch) {
  const ThreadId subject = builder_.play(record, time);
  if (awaits_kernel_) prefetch_kernel();
  if (!settings_.other_records && !settings_.changes) return;

  model::OtherRecord other{.next_row = slicer_.rows(), .record = record, .subject = subject};
  if (record.type() < perfdata::first_tool_record) {
    other.event = events_.event_of(record);
    other.origin = events_.layout_of(record).trailer(record);
    if (const auto* task = history_.find_task(other.origin.tid);
        subject == no_id && task != nullptr && record.type() != PERF_RECORD_MMAP &&
        record.type() != PERF_RECORD_MMAP2)
      other.subject = task->thread;
  } else if (record.type() == perfdata::auxtrace_error_record) {
    other.trace_error = std::make_shared<events::TraceError>(perfdata::parse_trace_error(record));
  }
  if (const auto change = settings_.changes ? change_of(other, record, history_) : std::nullopt)
    batch.changes.push_back(*change);
  if (settings_.other_records) batch.others.push_back(std::move(other));
}

void Resolver::play(const events::TraceError& error, Batch& batch) const {
  if (settings_.other_records)
    batch.others.push_back(
        {.next_row = slicer_.rows(), .trace_error = std::make_shared<events::TraceError>(error)});
}

void Resolver::end_batch(Batch& batch, Order order) {
  const auto slices = slicer_.slices();
  if (order != Order::summed) {
    batch.resize(slicer_.rows());
    if (settings_.details) batch.details.resize(batch.count);
    if (settings_.stacks) batch.cut.resize(batch.count);
  }
  const auto resolve = [&](std::size_t index) {
    auto& worker = workers_.own(catalog_, events_, settings_, tables_);
    order == Order::summed ? worker.sift(slices[index])
                           : worker.fill(slices[index], batch, order == Order::by_time);
  };
  if (slicer_.has_guests()) {
    for (std::size_t index = 0; index < slices.size(); ++index) resolve(index);
  } else {
    executor_.for_each_index(slices.size(), resolve);
  }
  for (auto& slice : slices) {
    if (order == Order::summed) {
      commit(slice, slice.sifted, 0, slice.sifted.count);
      batch.append(slice.sifted);
    } else {
      commit(slice, batch, slice.first_row, slice.end_row);
    }
  }
  if (stitch_calls_) stitch_calls_(batch);
}

void Resolver::commit(Slice& slice, Batch& batch, std::uint32_t first_row, std::uint32_t end_row) {
  auto& draft = slice.draft;
  if (!draft.empty()) {
    draft.commit(catalog_, names_);
    for (std::uint32_t row = first_row; row < end_row; ++row) {
      batch.location[row] = draft.committed(batch.location[row]);
      batch.stack[row] = draft.committed(batch.stack[row]);
    }
  }
  auto& details = batch.details;
  if (details.empty()) return;
  for (std::uint32_t row = first_row; row < end_row; ++row) {
    details.address_location[row] = draft.committed(details.address_location[row]);
    details.branch_offsets[row + 1] += static_cast<std::uint32_t>(details.branches.size());
  }
  for (auto branch : slice.branches) {
    branch.from = draft.committed(LocationId(branch.from));
    branch.to = draft.committed(LocationId(branch.to));
    details.branches.push_back(branch);
  }
}

void Resolver::finish(Batch& batch) {
  workers_.for_each([&](SliceResolver& worker) { worker.flush_sums(batch); });
  workers_.clear();
  slicer_.release();
  tables_.chains.release();
}

}  // namespace perfhost::sources
