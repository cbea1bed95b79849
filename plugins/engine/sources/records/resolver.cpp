#include "engine/sources/records/resolver.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "os/workload.hpp"
#include "engine/perfdata/flow_note.hpp"
#include "engine/sources/records/guests.hpp"
#include "engine/symbols/jit/perf_map.hpp"

namespace perfhost::profile {

using kernel::Record;

Resolver::Resolver(const Host& host, perfdata::Reader& reader, const symbols::Origin& origin,
                   Catalog& catalog, Names& names, const ReadSettings& settings)
    : reader_(reader),
      catalog_(catalog),
      names_(names),
      settings_(settings),
      tasks_(catalog),
      kept_(host, reader, catalog, settings.ordered_samples),
      files_(catalog, reader.metadata(), origin, &kept_),
      jits_(catalog, files_, kept_, reader.metadata(), origin),
      locator_(catalog, names),
      stacks_(reader.metadata(), catalog, locator_, settings) {
  locator_.guests = std::make_shared<Guests>(catalog, reader.metadata(), origin);
}

void Resolver::play(std::span<const perfdata::TimedRecord> records, Batch& batch) {
  jits_.refresh();
  if (reader_.metadata().order == kernel::ByteOrder::native) {
    play_in_order<kernel::ByteOrder::native>(records, batch);
  } else {
    play_in_order<kernel::ByteOrder::swapped>(records, batch);
  }
}

// With the byte order a constant, reading a field is one load.
template <kernel::ByteOrder Order>
void Resolver::play_in_order(std::span<const perfdata::TimedRecord> records, Batch& batch) {
  // Waiting for memory is most of the cost. Ask early for a record, and then for its cache slot.
  constexpr std::size_t ahead = 16;
  const bool with_details = settings_.details;
  const auto usual_layout = reader_.events().layout(0);
  for (const auto& first : records.first(std::min(records.size(), 2 * ahead))) {
    __builtin_prefetch(first.bytes);
  }
  for (std::size_t index = 0; index < records.size(); ++index) {
    if (index + 2 * ahead < records.size()) {
      __builtin_prefetch(records[index + 2 * ahead].bytes);
      __builtin_prefetch(records[index + 2 * ahead].bytes + 64);
      const Record soon(records[index + ahead].bytes, Order);
      if (soon.size() >= usual_layout.head_size()) {
        locator_.prefetch(usual_layout.ip(soon));
      }
    }
    const Record record(records[index].bytes, Order);
    if (record.type() == PERF_RECORD_SAMPLE) [[likely]] {
      play_sample(record, batch);
      if (with_details) [[unlikely]] {
        add_details(record, batch);
      }
    } else {
      stacks_.resolve_deferred(batch);
      play_other(record, records[index].time);
      if (settings_.other_records)
        batch.others.push_back({batch.count, record.data(), records[index].time});
    }
  }
  stacks_.resolve_deferred(batch);
}

void Resolver::play_name(Record record, std::uint64_t time) {
  const auto name = kernel::NameRecord::parse(record);
  const bool is_workload = catalog_.threads[tasks_.task(name.pid, name.tid).thread].name ==
                           kernel::Workload::name_before_exec;
  auto& space = *tasks_.rename(name).space;
  if ((record.misc() & PERF_RECORD_MISC_COMM_EXEC) == 0) return;
  space.begin_exec();
  space.life.program_start = time;
  if (is_workload && space.life.start == 0) space.life.start = time;
}

void Resolver::play_fork(Record record, std::uint64_t time) {
  const auto task = kernel::TaskRecord::parse(record);
  // The flag marks a process that ran before the recording. Its own mappings follow.
  const bool is_new = (record.misc() & PERF_RECORD_MISC_FORK_EXEC) == 0;
  tasks_.fork(task, is_new);
  if (!is_new || task.pid != task.tid) return;
  auto& space = *tasks_.task(task.pid, task.tid).space;
  space.life = {time, time};
  jits_.inherit(task.pid, time, space);
  if (!space.jits.empty()) locator_.mark_changed(space);
}

void Resolver::play_other(Record record, std::uint64_t time) {
  switch (record.type()) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
      return play_mapping(record, time);
    case PERF_RECORD_COMM:
      return play_name(record, time);
    case PERF_RECORD_FORK:
      return play_fork(record, time);
    case PERF_RECORD_EXIT:
      return tasks_.exit(kernel::TaskRecord::parse(record));
    case PERF_RECORD_KSYMBOL: {
      const auto symbol = kernel::KernelSymbolRecord::parse(record);
      const auto mapping = files_.generated_mapping(symbol);
      locator_.modules.unmap(symbol.start, mapping.end);
      if (!symbol.removed) locator_.modules.map(symbol.start, mapping);
      return locator_.mark_changed(locator_.kernel);
    }
    case PERF_RECORD_CGROUP: {
      const auto cgroup = kernel::CgroupRecord::parse(record);
      catalog_.cgroups.try_emplace(cgroup.id, cgroup.path);
      return;
    }
    case PERF_RECORD_NAMESPACES:
      return tasks_.set_namespaces(kernel::NamespacesRecord::parse(record));
    default:
      return;
  }
}

void Resolver::play_mapping(Record record, std::uint64_t time) {
  const auto mapping = kernel::MappingRecord::parse(record);
  if (is_guest_mode(record.mode())) {
    locator_.guests->map(mapping, record.mode());
    return locator_.mark_changed(locator_.kernel);
  }
  if (record.mode() != PERFHOST_MODE_KERNEL) {
    auto& space = *tasks_.task(mapping.pid, mapping.tid).space;
    space.map(mapping.start, files_.user_mapping(mapping, time, space.life));
    if (symbols::is_jit_dump(mapping.path)) jits_.attach_dump(mapping, time, space);
    if ((mapping.protection & PROT_EXEC) != 0 && symbols::may_hold_jit_code(mapping))
      jits_.attach_perf_map(mapping.pid, space);
    return locator_.mark_changed(space);
  }
  if (mapping.path.starts_with(perfdata::kernel_name)) {
    const auto code = files_.kernel_mapping(mapping);
    locator_.kernel.map(mapping.start, code);
    // The kernel is slow to list its symbols, so ask before the first sample needs one.
    const auto samples_kernel = [](const auto& event) { return !event.attributes.exclude_kernel; };
    if (std::ranges::any_of(reader_.metadata().events, samples_kernel)) {
      names_.prefetch({mapping.start, code.file});
    }
  } else if (mapping.path.starts_with('/') || mapping.path.starts_with('[')) {
    locator_.modules.map(mapping.start, files_.module_mapping(mapping));
  }
  locator_.mark_changed(locator_.kernel);
}

// Samples need not come in time order, so this may go backwards.
void Resolver::follow_jit(AddressSpace& space, std::uint64_t time, Batch& batch) {
  for (auto& jit : space.jits) {
    const auto epoch = jit.is_inherited ? jit.epoch : jit.table->epoch_at(time);
    if (epoch == jit.epoch) continue;
    stacks_.resolve_deferred(batch);
    jit.epoch = epoch;
    locator_.mark_changed(space);
  }
}

[[gnu::always_inline]] inline void Resolver::play_sample(Record record, Batch& batch) {
  const auto& events = reader_.events();
  const std::uint32_t event = events.event_of(record);
  if (event == perfdata::EventIndex::unknown) return;
  const auto& layout = events.layout(event);
  // An event that a pipe announced late may have claimed a sample that was checked as another's.
  if (record.size() < layout.head_size()) return;
  const auto head = layout.head(record);
  auto& task = tasks_.task(head.pid, head.tid);
  if (task.space->is_in_exec() && record.mode() == PERFHOST_MODE_USER) [[unlikely]] {
    stacks_.resolve_deferred(batch);
    task.space->finish_exec();
    locator_.mark_changed(*task.space);
  }
  if (!task.space->jits.empty()) [[unlikely]] {
    follow_jit(*task.space, head.time, batch);
  }
  const LocationId location = locator_.locate(task, record.mode(), head.ip, false);
  const auto add = [&](std::uint32_t counted_event, std::uint64_t period, StackId stack)
                       __attribute__((always_inline)) {
                         const std::uint32_t row = batch.add_row();
                         batch.event[row] = counted_event;
                         batch.thread[row] = tasks_.thread_as_sampled(task, head.pid);
                         batch.location[row] = location;
                         batch.stack[row] = stack;
                         batch.cpu[row] = head.cpu;
                         batch.time[row] = head.time;
                         batch.period[row] = period;
                         batch.ip[row] = head.ip;
                       };
  if (!layout.has_tail()) return add(event, head.period, no_stack);

  if (layout.tail_is_call_chain()) {
    if (settings_.stacks) stacks_.defer(task, layout.lone_call_chain(record), batch.count);
    return add(event, head.period, no_stack);
  }

  const auto tail = layout.tail(record);
  if (tail.user_stack.empty() && tail.counters.id_position == 0) {
    if (settings_.stacks)
      stacks_.defer(task, tail.call_chain, batch.count, stacks_.link_of(event, tail));
    return add(event, head.period, no_stack);
  }
  const StackId stack = settings_.stacks ? stacks_.resolve(task, event, tail) : no_stack;
  if (tail.counters.id_position == 0) return add(event, head.period, stack);
  // The sample carries the counts of a whole group. Each member gets what it has gained. Threads
  // that inherit a counter share its id but not its count, and a tid may be used again.
  const auto& attributes = reader_.metadata().events[event].attributes;
  for (std::size_t index = 0; index < tail.counters.size(); ++index) {
    const auto [id, value] = tail.counters[index];
    const std::uint32_t member = events.event_with_id(id);
    const std::uint64_t last =
        std::exchange(counter_values_[{id, attributes.inherit ? head.tid : 0}], value);
    const std::uint64_t gain = value >= last ? value - last : value;
    if (member != perfdata::EventIndex::unknown && gain != 0) add(member, gain, stack);
  }
}

// For the rows that the sample has just become.
void Resolver::add_details(Record record, Batch& batch) {
  auto& details = batch.details;
  if (details.record.size() == batch.count) return;
  const std::uint32_t event = reader_.events().event_of(record);
  const auto& layout = reader_.events().layout(event);
  const auto head = layout.head(record);
  const auto tail = layout.tail(record);
  const auto& task = tasks_.task(head.pid, head.tid);
  const bool is_decoded = reader_.metadata().events[event].is_decoded;
  const bool has_latencies =
      (reader_.metadata().events[event].attributes.sample_type & PERF_SAMPLE_WEIGHT_STRUCT) != 0;
  const bool in_guest = is_guest_mode(record.mode());
  const auto locate_end = [&](std::uint64_t address) {
    return in_guest ? locator_.locate_in_guest(task, address)
                    : locator_.locate_anywhere(task, address);
  };
  while (details.record.size() < batch.count) {
    details.record.push_back(record.data());
    details.address.push_back(head.address);
    details.address_location.push_back(in_guest ? locator_.locate_in_guest(task, head.address)
                                                : locator_.locate_data(task, head.address));
    details.physical_address.push_back(tail.physical_address);
    details.weight.push_back(has_latencies ? tail.weight & UINT32_MAX : tail.weight);
    if (weighs_samples_)
      batch.period[details.weight.size() - 1] = std::max<std::uint64_t>(details.weight.back(), 1);
    details.latencies.push_back(has_latencies ? static_cast<std::uint32_t>(tail.weight >> 32) : 0);
    details.data_source.push_back(tail.data_source);
    details.transaction.push_back(tail.transaction);
    details.cgroup.push_back(tail.cgroup);
    details.data_page_size.push_back(tail.data_page_size);
    details.code_page_size.push_back(tail.code_page_size);
    details.payload.push_back(borrow(tail.raw));
    details.flow.push_back(is_decoded ? perfdata::FlowNote::of(record).flow : 0);
    for (std::size_t word = 0; word < tail.branches.size(); word += 3) {
      const std::uint64_t from = tail.branches[word];
      const std::uint64_t to = tail.branches[word + 1];
      details.branches.push_back({locate_end(from), locate_end(to), from, to,
                                  kernel::branch_flags(tail.branches[word + 2], record.order())});
    }
    details.branch_offsets.push_back(static_cast<std::uint32_t>(details.branches.size()));
  }
}

}  // namespace perfhost::profile
