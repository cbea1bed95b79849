#include "engine/capture/output/past_state.hpp"

#include <algorithm>

#include "engine/symbols/jit/jit_records.hpp"
#include "perf/clocks.hpp"
#include "system/processes.hpp"

namespace perfhost::capture {
namespace {

// A thread is still sampled for a moment after its exit record.
constexpr std::uint64_t exit_lag = 100 * kernel::millisecond;

}  // namespace

bool PastState::is_changed_by(kernel::Record record) {
  switch (record.type()) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
    case PERF_RECORD_NAMESPACES:
    case PERF_RECORD_KSYMBOL:
    case PERF_RECORD_CGROUP:
      return true;
    default:
      return false;
  }
}

void PastState::play(kernel::Record record, std::uint64_t time) {
  time_ = std::max(time_, time);
  auto body = record.body().rest();
  body.remove_suffix(events_.layout_of(record).trailer_size());
  Fact fact{record.type(), record.misc(), time, std::string(body)};
  switch (record.type()) {
    case PERF_RECORD_COMM:
      return play_name(record, std::move(fact));
    case PERF_RECORD_FORK:
      return play_fork(record, std::move(fact));
    case PERF_RECORD_EXIT: {
      const auto task = kernel::TaskRecord::parse(record);
      processes_[task.pid].threads[task.tid].end = time;
      return;
    }
    case PERF_RECORD_NAMESPACES: {
      const auto task = kernel::NamespacesRecord::parse(record);
      processes_[task.pid].threads[task.tid].namespaces = std::move(fact);
      return;
    }
    case PERF_RECORD_KSYMBOL: {
      const auto symbol = kernel::KernelSymbolRecord::parse(record);
      kernel_symbols_[symbol.start] = std::move(fact);
      if (symbol.removed) kernel_symbols_.erase(symbol.start);
      return;
    }
    case PERF_RECORD_CGROUP:
      cgroups_[kernel::CgroupRecord::parse(record).id] = std::move(fact);
      return;
    default:
      return play_mapping(record, std::move(fact));
  }
}

void PastState::play_mapping(kernel::Record record, Fact fact) {
  if (record.mode() != PERF_RECORD_MISC_USER) return kernel_mappings_.push_back(std::move(fact));
  const auto mapped = kernel::MappingRecord::parse(record);
  const std::uint64_t end = mapped.start + mapped.length;
  auto& process = processes_[mapped.pid];
  process.threads.try_emplace(mapped.tid);
  auto& mappings = process.mappings;
  for (auto old = mappings.lower_bound(mapped.start); old != mappings.end() && old->first < end;) {
    const bool is_covered = old->second->end <= end && !old->second->is_jit_dump;
    old = is_covered ? mappings.erase(old) : std::next(old);
  }
  mappings.emplace(mapped.start, std::make_shared<const Mapping>(
                                     Mapping{std::move(fact), mapped.start, end, ++mapping_count_,
                                             symbols::is_jit_dump(mapped.path)}));
}

void PastState::play_name(kernel::Record record, Fact fact) {
  const auto [pid, tid, name] = kernel::NameRecord::parse(record);
  auto& process = processes_[pid];
  if ((fact.misc & PERF_RECORD_MISC_COMM_EXEC) != 0) {
    // The thread that does it takes over the id of the first, which may have ended.
    for (auto& [id, thread] : process.threads)
      thread.end = id == tid ? UINT64_MAX : std::min(thread.end, fact.time);
    process.mappings.clear();
    process.exec = std::move(fact);
  } else if (!process.birth && pid == tid && fact.time == 0) {
    process.birth = std::move(fact);
  }
  process.threads[tid].name = name;
}

void PastState::play_fork(kernel::Record record, Fact fact) {
  const auto task = kernel::TaskRecord::parse(record);
  ++thread_count_;
  auto& parent = processes_[task.parent_pid];
  Thread thread{parent.threads[task.parent_tid].name};
  if (task.pid == task.tid) {
    processes_[task.pid] = {
        .birth = std::move(fact), .parent = task.parent_pid, .mappings = parent.mappings};
  }
  processes_[task.pid].threads[task.tid] = std::move(thread);
}

// Some exits are never told: those among lost records, and those of children that are left out.
// So whenever the threads have doubled, procfs is asked.
void PastState::sweep(std::uint64_t now) {
  const bool takes_census = thread_count_ >= next_census_;
  thread_count_ = 0;
  for (auto& [pid, process] : processes_) {
    std::erase_if(process.threads, [this](const auto& each) {
      return each.second.end < time_ && time_ - each.second.end > exit_lag;
    });
    thread_count_ += process.threads.size();
    for (auto& [tid, thread] : process.threads) {
      if (takes_census && thread.end > now && !kernel::exists(machine_, tid)) thread.end = now;
    }
  }
  std::erase_if(processes_, [](const auto& each) { return each.second.threads.empty(); });
  const std::size_t due = 2 * thread_count_ + 1024;
  next_census_ = takes_census ? due : std::min(next_census_, due);
}

bool PastState::Process::has(const Mapping& mapping) const {
  const auto [first, end] = mappings.equal_range(mapping.start);
  return std::any_of(first, end, [&](const auto& each) { return each.second.get() == &mapping; });
}

void PastState::describe_mappings(std::int32_t pid, const Process& process,
                                  std::vector<Fact>& facts) const {
  std::vector<const Mapping*> mappings;
  for (const auto& [start, mapping] : process.mappings) mappings.push_back(mapping.get());
  std::ranges::sort(mappings, {}, &Mapping::number);
  // What its parent still has comes with the fork.
  const auto parent = processes_.find(process.parent);
  bool is_inherited = parent != processes_.end() && parent->second.start() < process.start();
  for (const auto* mapping : mappings) {
    is_inherited =
        is_inherited && mapping->fact.time < process.start() && parent->second.has(*mapping);
    if (is_inherited) continue;
    auto& fact = facts.emplace_back(mapping->fact);
    fact.time = std::max(fact.time, process.start());
    fact.body.replace(0, 2 * sizeof(pid), kernel::ByteWriter().i32(pid).i32(pid).bytes());
  }
}

void PastState::describe_threads(std::int32_t pid, const Process& process,
                                 std::vector<Fact>& facts) const {
  for (const auto& [tid, thread] : process.threads) {
    // An old fork may have named this id as its parent's. A new one makes readers forget that.
    if (tid != pid) {
      facts.push_back(
          {PERF_RECORD_FORK, 0, time_,
           kernel::ByteWriter().i32(pid).i32(pid).i32(tid).i32(pid).u64(time_).bytes()});
    }
    if (thread.name)
      facts.push_back(
          {PERF_RECORD_COMM, 0, time_, kernel::NameRecord{pid, tid, *thread.name}.body()});
    if (thread.namespaces) facts.emplace_back(*thread.namespaces).time = time_;
  }
}

std::string PastState::describe() const {
  auto facts = kernel_mappings_;
  for (const auto* table : {&kernel_symbols_, &cgroups_}) {
    for (const auto& [key, fact] : *table) facts.push_back(fact);
  }
  for (const auto& [pid, process] : processes_) {
    if (process.birth) facts.push_back(*process.birth);
    if (process.exec) facts.push_back(*process.exec);
    describe_mappings(pid, process, facts);
  }
  for (const auto& [pid, process] : processes_) describe_threads(pid, process, facts);
  std::ranges::stable_sort(facts, {}, &Fact::time);
  std::string records;
  for (const auto& [type, misc, time, body] : facts) {
    auto trailer = kernel::ByteWriter().u64(0).u64(time).bytes();
    trailer.resize(events_.layout(0).trailer_size());
    records += kernel::make_record(type, misc, body + trailer);
  }
  return records;
}

}  // namespace perfhost::capture
