#include "profile/resolver.hpp"

#include <algorithm>

#include "perfdata/flow_note.hpp"
#include "symbols/jit_dump.hpp"
#include "unwind/cursor.hpp"

namespace perfhost::profile {
namespace {

using kernel::Record;

constexpr int location_cache_bits = 15;
constexpr int chain_cache_bits = 17;

// More than a 64 KiB stack copy can hold. It ends a loop through forged signal frames.
constexpr std::size_t most_unwound_frames = 8192;

std::size_t cache_slot(std::uint64_t address) {
  return address * golden_ratio >> (64 - location_cache_bits);
}

std::uint8_t mode_of_context(std::uint64_t context) {
  switch (context) {
    case PERF_CONTEXT_KERNEL:
      return PERFHOST_MODE_KERNEL;
    case PERF_CONTEXT_USER:
      return PERFHOST_MODE_USER;
    case PERF_CONTEXT_HV:
      return PERFHOST_MODE_HYPERVISOR;
    case PERF_CONTEXT_GUEST_KERNEL:
      return PERFHOST_MODE_GUEST_KERNEL;
    case PERF_CONTEXT_GUEST_USER:
      return PERFHOST_MODE_GUEST_USER;
    default:
      return PERFHOST_MODE_UNKNOWN;
  }
}

}  // namespace

Resolver::Resolver(const perfdata::Reader& reader, const symbols::Origin& origin, Catalog& catalog,
                   Names& names, const ReadSettings& settings)
    : reader_(reader),
      catalog_(catalog),
      names_(names),
      settings_(settings),
      tasks_(catalog),
      files_(catalog, reader.metadata(), origin),
      location_cache_(1 << location_cache_bits),
      chain_cache_(settings.stacks ? 1 << chain_cache_bits : 0) {
  const auto& cpu = origin.architecture;
  if (const auto* architecture =
          unwind::find_architecture(cpu.empty() ? kernel::Machine::architecture() : cpu)) {
    unwind_rules_.emplace(catalog, *architecture);
  }
}

void Resolver::play(std::span<const perfdata::TimedRecord> records, Batch& batch) {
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
        __builtin_prefetch(&location_cache_[cache_slot(usual_layout.ip(soon))]);
      }
    }
    const Record record(records[index].bytes, Order);
    if (record.type() == PERF_RECORD_SAMPLE) [[likely]] {
      play_sample(record, batch);
      if (with_details) [[unlikely]] {
        add_details(record, batch);
      }
    } else {
      resolve_deferred(batch);
      play_other(record);
      if (settings_.other_records)
        batch.others.push_back({batch.count, record.data(), records[index].time});
    }
  }
  resolve_deferred(batch);
}

void Resolver::play_other(Record record) {
  switch (record.type()) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
      return play_mapping(record);
    case PERF_RECORD_COMM: {
      const auto& task = tasks_.rename(kernel::NameRecord::parse(record));
      if ((record.misc() & PERF_RECORD_MISC_COMM_EXEC) != 0) task.space->begin_exec();
      return;
    }
    case PERF_RECORD_FORK:
      // The flag marks a process that ran before the recording. Its own mappings follow.
      return tasks_.fork(kernel::TaskRecord::parse(record),
                         (record.misc() & PERF_RECORD_MISC_FORK_EXEC) == 0);
    case PERF_RECORD_EXIT:
      return tasks_.exit(kernel::TaskRecord::parse(record));
    case PERF_RECORD_KSYMBOL: {
      const auto symbol = kernel::KernelSymbolRecord::parse(record);
      const auto mapping = files_.generated_mapping(symbol);
      modules_.unmap(symbol.start, mapping.end);
      if (!symbol.removed) modules_.map(symbol.start, mapping);
      return mark_changed(kernel_);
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

void Resolver::play_mapping(Record record) {
  const auto mapping = kernel::MappingRecord::parse(record);
  if (record.mode() == PERFHOST_MODE_GUEST_KERNEL || record.mode() == PERFHOST_MODE_GUEST_USER) {
    return;
  }
  if (record.mode() != PERFHOST_MODE_KERNEL) {
    auto& space = *tasks_.task(mapping.pid, mapping.tid).space;
    space.map(mapping.start, files_.user_mapping(mapping));
    if (symbols::JitDump::is_named_so(mapping.path)) files_.attach_jit_dump(mapping, space);
    return mark_changed(space);
  }
  if (mapping.path.starts_with(perfdata::kernel_name)) {
    const auto code = files_.kernel_mapping(mapping);
    kernel_.map(mapping.start, code);
    // The kernel is slow to list its symbols, so ask before the first sample needs one.
    const auto samples_kernel = [](const auto& event) { return !event.attributes.exclude_kernel; };
    if (std::ranges::any_of(reader_.metadata().events, samples_kernel)) {
      names_.prefetch({mapping.start, code.file});
    }
  } else if (mapping.path.starts_with('/') || mapping.path.starts_with('[')) {
    modules_.map(mapping.start, files_.module_mapping(mapping));
  }
  mark_changed(kernel_);
}

[[gnu::always_inline]] inline LocationId Resolver::locate(const Task& task, std::uint8_t mode,
                                                          std::uint64_t address, bool is_return) {
  const auto& space = mode == PERFHOST_MODE_KERNEL ? kernel_ : *task.space;
  const std::uint32_t tag = space.version << 4 | mode << 1 | (is_return ? 1 : 0);
  auto& cached = location_cache_[cache_slot(address)];
  if (cached.address != address || cached.tag != tag) [[unlikely]] {
    cached = {address, tag, locate_uncached(task, {address, unknown_file, mode, is_return})};
  }
  return cached.location;
}

LocationId Resolver::locate_uncached(const Task& task, Location location) {
  const std::uint64_t address = location.instruction();
  const Mapping* mapping = nullptr;
  if (location.mode == PERFHOST_MODE_USER) mapping = task.space->find(address);
  if (location.mode == PERFHOST_MODE_KERNEL) mapping = kernel_mapping_at(address);
  Mapping generated;
  if (const auto* dump = task.space->jit_dump; dump != nullptr &&
                                               location.mode == PERFHOST_MODE_USER &&
                                               (mapping == nullptr || mapping->may_be_generated)) {
    if (const auto own = dump->translate(address, task.space->jit_epoch)) {
      mapping = &(generated = {.bias = *own - address, .file = task.space->jit_file});
    }
  }
  if (mapping != nullptr) {
    location.file = mapping->file;
    location.address += mapping->bias;
    if (auto& file = catalog_.files[location.file]; !std::exchange(file.was_hit, true)) {
      file.mapped_size = mapping->length;
      names_.prefetch(location);
    }
  }
  return catalog_.intern(location);
}

// Samples need not come in time order, so this may go backwards.
void Resolver::follow_jit(AddressSpace& space, std::uint64_t time, Batch& batch) {
  const std::size_t epoch = space.jit_dump->epoch_at(time);
  if (epoch == space.jit_epoch) return;
  resolve_deferred(batch);
  space.jit_epoch = epoch;
  mark_changed(space);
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
    resolve_deferred(batch);
    task.space->finish_exec();
    mark_changed(*task.space);
  }
  if (task.space->jit_dump != nullptr) [[unlikely]] {
    follow_jit(*task.space, head.time, batch);
  }
  const LocationId location = locate(task, record.mode(), head.ip, false);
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
    if (settings_.stacks) defer_chain(task, layout.lone_call_chain(record), batch.count);
    return add(event, head.period, no_stack);
  }

  const auto tail = layout.tail(record);
  const StackId stack = settings_.stacks ? resolve_stack(task, event, tail) : no_stack;
  if (tail.counters.id_position == 0) return add(event, head.period, stack);
  // The sample carries the counts of a whole group. Each member gets what it has gained.
  for (std::size_t index = 0; index < tail.counters.size(); ++index) {
    const auto [id, value] = tail.counters[index];
    const std::uint32_t member = events.event_with_id(id);
    const std::uint64_t gain = value - std::exchange(counter_values_[id], value);
    if (member != perfdata::EventIndex::unknown && gain != 0) add(member, gain, stack);
  }
}

// Neither the ends of a branch nor the address of data say whose they are.
LocationId Resolver::locate_anywhere(const Task& task, std::uint64_t address) {
  const bool is_kernels =
      task.space->find(address) == nullptr &&
      (address >> 63 != 0 ||
       (address != 0 && kernel_.find(address) != nullptr && kernel_.find(0) == nullptr));
  return locate(task, is_kernels ? PERFHOST_MODE_KERNEL : PERFHOST_MODE_USER, address, false);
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
  while (details.record.size() < batch.count) {
    details.record.push_back(record.data());
    details.address.push_back(head.address);
    details.address_location.push_back(locate_anywhere(task, head.address));
    details.physical_address.push_back(tail.physical_address);
    details.weight.push_back(has_latencies ? tail.weight & UINT32_MAX : tail.weight);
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
      details.branches.push_back({locate_anywhere(task, from), locate_anywhere(task, to), from, to,
                                  kernel::branch_flags(tail.branches[word + 2], record.order())});
    }
    details.branch_offsets.push_back(static_cast<std::uint32_t>(details.branches.size()));
  }
}

// Most chains recur, so they are looked up whole. The lookups wait until several are known, which
// lets their trips to memory overlap.
inline void Resolver::defer_chain(Task& task, const kernel::Words& chain, std::uint32_t row) {
  const std::uint64_t digest = std::hash<std::string_view>()(chain.bytes()) +
                               pack(kernel_.version, task.space->version) * golden_ratio;
  auto& cached = chain_cache_[digest >> (64 - chain_cache_bits)];
  __builtin_prefetch(&cached);
  deferred_.push_back({digest, &cached, &task, chain, row});
}

void Resolver::resolve_deferred(Batch& batch) {
  for (const auto& [digest, cached, task, chain, row] : deferred_) {
    if (cached->digest != digest) {
      *cached = {digest, resolve_stack(*task, 0, {.call_chain = chain})};
    }
    batch.stack[row] = cached->stack;
  }
  deferred_.clear();
}

StackId Resolver::resolve_stack(Task& task, std::uint32_t event, const kernel::SampleTail& tail) {
  frames_.clear();
  add_chain_frames(task, tail.call_chain);
  const bool chain_has_user_frames =
      !frames_.empty() && catalog_.locations[frames_.back()].mode == PERFHOST_MODE_USER;
  if (!tail.user_stack.empty() && !chain_has_user_frames) add_unwound_frames(task, event, tail);
  if (frames_.size() > settings_.most_frames) frames_.resize(settings_.most_frames);

  auto& last = task.last_stack;
  auto frame = frames_.rbegin();
  std::size_t shared = 0;
  for (; frame != frames_.rend() && shared < last.size() && last[shared].location == *frame;
       ++frame) {
    ++shared;
  }
  last.resize(shared);
  StackId stack = last.empty() ? no_stack : last.back().stack;
  for (; frame != frames_.rend(); ++frame) {
    stack = catalog_.stacks.intern(stack, *frame);
    last.push_back({*frame, stack});
  }
  return stack;
}

void Resolver::add_chain_frames(const Task& task, const kernel::Words& chain) {
  std::uint8_t mode = PERFHOST_MODE_USER;
  bool is_return = false;
  for (std::size_t index = 0; index < chain.size(); ++index) {
    const std::uint64_t address = chain[index];
    if (address >= PERF_CONTEXT_MAX) {
      mode = mode_of_context(address);
      is_return = false;
    } else {
      frames_.push_back(locate(task, mode, address, std::exchange(is_return, true)));
    }
  }
}

void Resolver::add_unwound_frames(const Task& task, std::uint32_t event,
                                  const kernel::SampleTail& tail) {
  if (!unwind_rules_) {
    met_foreign_stacks_ = true;
    return;
  }
  const auto& metadata = reader_.metadata();
  auto cursor = unwind::Cursor::start(unwind_rules_->architecture(),
                                      metadata.events[event].attributes.sample_regs_user, tail,
                                      metadata.order);
  for (std::size_t depth = 0; cursor && depth < most_unwound_frames; ++depth) {
    const LocationId location = locate(task, PERFHOST_MODE_USER, cursor->instruction(), false);
    if (depth != 0 && catalog_.locations[location].file == unknown_file) return;
    frames_.push_back(location);
    if (cursor->step(unwind_rules_->at(location)) != unwind::Cursor::Step::to_caller) return;
  }
}

}  // namespace perfhost::profile
