#include "engine/sources/records/resolver.hpp"

#include <algorithm>
#include <utility>

#include "engine/perfdata/format.hpp"
#include "engine/perfdata/trace_error.hpp"
#include "engine/sources/records/changes.hpp"
#include "engine/sources/records/guests.hpp"

namespace perfhost::sources {

using kernel::Record;
using model::Batch;

namespace {

Guests* add_guests(model::SampleSource& source, const perfdata::Metadata& metadata) {
  auto guests = std::make_unique<Guests>(source.catalog(), metadata, source.origin());
  auto* added = guests.get();
  source.locator().guests = std::move(guests);
  return added;
}

}  // namespace

Resolver::Resolver(model::SampleSource& source, const perfdata::Metadata& metadata,
                   const perfdata::EventIndex& events, perfdata::Reader* reader)
    : metadata_(metadata),
      events_(events),
      settings_(source.settings()),
      history_(source.history()),
      locator_(source.locator()),
      names_(source.names()),
      stored_(source.host(), reader, source.catalog(), settings_),
      files_(source.catalog(), metadata, source.origin(), &stored_),
      jits_(source.catalog(), files_, stored_, metadata, source.origin()),
      builder_(history_, source.catalog(), files_, {&jits_, add_guests(source, metadata), true}),
      stacks_(metadata, source.catalog(), history_, locator_, settings_),
      awaits_kernel_(std::ranges::any_of(
          metadata.events, [](const auto& event) { return !event.attributes.exclude_kernel; })) {}

void Resolver::end_batch(Batch& batch) {
  stacks_.resolve_deferred(batch);
  if (!batch.cut.empty()) batch.cut.resize(batch.count);
}

std::size_t Resolver::play(std::span<const perfdata::TimedRecord> records, Batch& batch) {
  return metadata_.order == kernel::ByteOrder::native
             ? play_in_order<kernel::ByteOrder::native>(records, batch)
             : play_in_order<kernel::ByteOrder::swapped>(records, batch);
}

// With the byte order a constant, reading a field is one load.
template <kernel::ByteOrder Order>
std::size_t Resolver::play_in_order(std::span<const perfdata::TimedRecord> records, Batch& batch) {
  // Waiting for memory is most of the cost. Ask early for a record, and then for its cache slot.
  constexpr std::size_t ahead = 16;
  const bool with_details = settings_.details;
  const auto usual_layout = events_.layout(0);
  for (const auto& first : records.first(std::min(records.size(), 2 * ahead)))
    __builtin_prefetch(first.bytes);
  for (std::size_t index = 0; index < records.size(); ++index) {
    if (index + 2 * ahead < records.size()) {
      __builtin_prefetch(records[index + 2 * ahead].bytes);
      __builtin_prefetch(records[index + 2 * ahead].bytes + 64);
      const Record soon(records[index + ahead].bytes, Order);
      if (soon.size() >= usual_layout.head_size()) locator_.prefetch(usual_layout.ip(soon));
    }
    const Record record(records[index].bytes, Order);
    if (record.type() == PERF_RECORD_SAMPLE) [[likely]] {
      play_sample(record, batch);
      if (with_details) [[unlikely]] {
        add_details(record, batch);
      }
    } else {
      if (settings_.in_step && batch.count != 0) return index;
      play_other(record, records[index].time, batch);
    }
  }
  return records.size();
}

// The kernel is slow to list its symbols, so ask before the first sample needs one.
void Resolver::prefetch_kernel() {
  const auto* code = history_.kernel().last_from(UINT64_MAX);
  if (code == nullptr) return;
  awaits_kernel_ = false;
  names_.prefetch({code->start, code->file});
}

void Resolver::play_other(Record record, std::uint64_t time, Batch& batch) {
  stacks_.resolve_deferred(batch);
  const ThreadId subject = builder_.play(record, time);
  if (awaits_kernel_) prefetch_kernel();
  if (!settings_.other_records && !settings_.changes) return;

  model::OtherRecord other{.next_row = batch.count, .record = record, .subject = subject};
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
        {.next_row = batch.count, .trace_error = std::make_shared<events::TraceError>(error)});
}

// Samples need not come in time order, so this may go backwards.
void Resolver::follow_jit(model::Process& process, std::uint64_t time, Batch& batch) {
  for (auto& jit : process.jits) {
    const auto epoch = jit.is_inherited ? jit.epoch : jit.table->epoch_at(time);
    if (epoch == jit.epoch) continue;
    stacks_.resolve_deferred(batch);
    jit.epoch = epoch;
    history_.mark_changed(process);
  }
}

// Brings the sample's process up to its moment.
[[gnu::always_inline]] inline model::Task& Resolver::enter(const kernel::SampleHead& head,
                                                           std::uint8_t mode, Batch& batch) {
  auto& task = history_.task(head.pid, head.tid);
  if (task.process->before_exec && mode == PERFHOST_MODE_USER) [[unlikely]] {
    stacks_.resolve_deferred(batch);
    history_.finish_exec(task, head.time);
  }
  if (!task.process->jits.empty()) [[unlikely]] {
    follow_jit(*task.process, head.time, batch);
  }
  return task;
}

[[gnu::always_inline]] inline void Resolver::add_row(Batch& batch, std::uint32_t event,
                                                     const model::Task& task,
                                                     const kernel::SampleHead& head,
                                                     LocationId location, StackId stack) {
  const std::uint32_t row = batch.add_row();
  batch.event[row] = event;
  batch.thread[row] = history_.thread_as_sampled(task, head.pid);
  batch.location[row] = location;
  batch.stack[row] = stack;
  batch.cpu[row] = head.cpu;
  batch.time[row] = head.time;
  batch.period[row] = head.period;
  batch.ip[row] = head.ip;
}

[[gnu::always_inline]] inline void Resolver::play_sample(Record record, Batch& batch) {
  const std::uint32_t event = events_.event_of(record);
  if (event == perfdata::EventIndex::unknown) return;
  const auto& layout = events_.layout(event);
  // An event that a pipe announced late may have claimed a sample that was checked as another's.
  if (record.size() < layout.head_size()) return;
  auto head = layout.head(record);
  auto& task = enter(head, record.mode(), batch);
  const LocationId location = locator_.locate(task, record.mode(), head.ip, false);
  if (!layout.has_tail()) return add_row(batch, event, task, head, location, no_stack);
  if (layout.tail_is_call_chain()) {
    if (settings_.stacks) stacks_.defer(task, layout.lone_call_chain(record), batch.count);
    return add_row(batch, event, task, head, location, no_stack);
  }

  const auto tail = layout.tail(record);
  if (tail.user_stack.empty() && tail.counters.id_position == 0) {
    if (settings_.stacks)
      stacks_.defer(task, tail.call_chain, batch.count, stacks_.link_of(event, tail));
    return add_row(batch, event, task, head, location, no_stack);
  }
  const auto resolved =
      settings_.stacks ? stacks_.resolve(task, event, tail) : StackBuilder::Resolved();
  const auto add = [&](std::uint32_t counted_event) {
    add_row(batch, counted_event, task, head, location, resolved.stack);
    if (resolved.cut == model::Cut::Cause::none) return;
    batch.cut.resize(batch.count);
    batch.cut.back() = resolved.cut;
  };
  if (tail.counters.id_position == 0) return add(event);

  // The sample carries the counts of a whole group. Each member gets what it has gained. Threads
  // that inherit a counter share its id but not its count, and a tid may be used again.
  const auto& attributes = metadata_.events[event].attributes;
  for (std::size_t index = 0; index < tail.counters.size(); ++index) {
    const auto [id, value] = tail.counters[index];
    const std::uint32_t member = events_.event_with_id(id);
    const std::uint64_t last =
        std::exchange(counter_values_[{id, attributes.inherit ? head.tid : 0}], value);
    head.period = value >= last ? value - last : value;
    if (member != perfdata::EventIndex::unknown && head.period != 0) add(member);
  }
}

void Resolver::play(const DecodedSample& sample, Batch& batch) {
  auto& task = enter(sample.head, sample.mode, batch);
  const LocationId location = locator_.locate(task, sample.mode, sample.head.ip, false);
  if (settings_.stacks && sample.call_chain.size() != 0)
    stacks_.defer(task, sample.call_chain, batch.count);
  add_row(batch, sample.event, task, sample.head, location, no_stack);
  if (!settings_.details) return;
  add_details(sample.event, sample.mode, sample.head,
              {.raw = sample.payload, .branches = sample.branches}, batch);
  batch.details.flow.back() = sample.flow;
  batch.details.call_depth.back() = sample.call_depth;
}

// For the rows that the sample has just become.
void Resolver::add_details(Record record, Batch& batch) {
  auto& details = batch.details;
  if (details.record.size() == batch.count) return;
  const std::uint32_t event = events_.event_of(record);
  const auto head = events_.layout(event).head(record);
  const auto tail = events_.layout(event).tail(record);
  while (details.record.size() < batch.count) {
    add_details(event, record.mode(), head, tail, batch);
    details.record.back() = record.data();
  }
}

void Resolver::add_details(std::uint32_t event, std::uint8_t mode, const kernel::SampleHead& head,
                           const kernel::SampleTail& tail, Batch& batch) {
  auto& details = batch.details;
  const auto& task = history_.task(head.pid, head.tid);
  const bool has_latencies = metadata_.events[event].has(PERF_SAMPLE_WEIGHT_STRUCT);
  const bool in_guest = model::is_guest_mode(mode);
  const auto locate_end = [&](std::uint64_t address) {
    return in_guest ? locator_.locate_in_guest(task, address)
                    : locator_.locate_anywhere(task, address);
  };
  details.record.push_back(nullptr);
  details.address.push_back(head.address);
  details.address_location.push_back(in_guest ? locator_.locate_in_guest(task, head.address)
                                              : locator_.locate_data(task, head.address));
  details.physical_address.push_back(tail.physical_address);
  details.weight.push_back(has_latencies ? tail.weight & UINT32_MAX : tail.weight);
  if (settings_.weighs)
    batch.period[details.weight.size() - 1] = std::max<std::uint64_t>(details.weight.back(), 1);
  details.latencies.push_back(has_latencies ? static_cast<std::uint32_t>(tail.weight >> 32) : 0);
  details.data_source.push_back(tail.data_source);
  details.transaction.push_back(tail.transaction);
  details.cgroup.push_back(tail.cgroup);
  details.data_page_size.push_back(tail.data_page_size);
  details.code_page_size.push_back(tail.code_page_size);
  details.payload.push_back(borrow(tail.raw));
  details.flow.push_back(0);
  details.call_depth.push_back(0);
  for (std::size_t word = 0; word < tail.branches.size(); word += 3) {
    const std::uint64_t from = tail.branches[word];
    const std::uint64_t to = tail.branches[word + 1];
    details.branches.push_back({locate_end(from), locate_end(to), from, to,
                                kernel::branch_flags(tail.branches[word + 2], metadata_.order)});
  }
  details.branch_offsets.push_back(static_cast<std::uint32_t>(details.branches.size()));
}

}  // namespace perfhost::sources
