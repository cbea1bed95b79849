#include "engine/capture/interpreters/interpreter_watch.hpp"

#include <sys/mman.h>

#include "engine/base/executor.hpp"
#include "engine/capture/sample/chain_maker.hpp"
#include "system/processes.hpp"

namespace perfhost::capture {
namespace {

bool is_code_of_file(const kernel::MappingRecord& mapping) {
  return (mapping.protection & PROT_EXEC) != 0 && mapping.path.starts_with('/') &&
         !mapping.path.starts_with("//");
}

}  // namespace

InterpreterWatch::InterpreterWatch(const Host& host, const kernel::Machine& machine,
                                   const Sampling& sampling)
    : host_(host), machine_(machine), sampling_(sampling) {
  finder_.emplace(host, machine);
  thread_ = start_thread([this](const std::stop_token& stop) {
    try {
      run(stop);
    } catch (const std::exception& error) {
      note(std::string("interpreters that start from here on lack their frames: ") + error.what());
    }
  });
}

void InterpreterWatch::look_soon_at(std::span<const int> pids) {
  const std::scoped_lock lock(mutex_);
  pids_.insert(pids_.end(), pids.begin(), pids.end());
  changed_.notify_one();
}

void InterpreterWatch::play(kernel::Record record) {
  constexpr std::size_t most_waiting = 100'000;
  if (record.type() != PERF_RECORD_MMAP2 || !is_code_of_file(kernel::MappingRecord::parse(record)))
    return;
  last_start_ = Clock::now();
  const std::scoped_lock lock(mutex_);
  if (mappings_.size() < most_waiting) mappings_.emplace_back(record.data(), record.size());
  changed_.notify_one();
}

void InterpreterWatch::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !mappings_.empty() || !pids_.empty(); }) &&
         !stop.stop_requested()) {
    const auto records = std::exchange(mappings_, {});
    const int pid = pids_.empty() ? 0 : pids_.front();
    if (pid != 0) pids_.pop_front();
    lock.unlock();
    for (const auto& record : records)
      look_at_mapping(kernel::MappingRecord::parse({record.data(), kernel::ByteOrder::native}));
    if (pid != 0) look_at_process(pid);
    lock.lock();
  }
}

void InterpreterWatch::look_at_process(int pid) {
  kernel::for_each_mapping(machine_, pid, pid, [this](const kernel::MappingRecord& mapping) {
    if (is_code_of_file(mapping)) look_at_mapping(mapping);
  });
}

void InterpreterWatch::look_at_mapping(const kernel::MappingRecord& mapping) {
  if (!finder_ || finder_->is_stale()) finder_.emplace(host_, machine_);
  const auto found = finder_->find(mapping);
  if (!found) return;
  const auto& [runtime, program, plan] = *found;
  if (constexpr std::size_t most_recent = 4096; recent_.size() > most_recent) recent_.clear();
  if (!recent_.emplace(mapping.pid, program.start_stack ^ plan.first_interpreter).second) return;
  if (const auto* copier = sampling_.copier) {
    copier->add_interpreter(program, plan);
    if (!std::exchange(has_attached_, true)) attach_to_tracepoints(*copier);
  } else if (const auto* event = event_to_pause_for()) {
    pause_for(*event, mapping.pid, *found);
  } else {
    note(runtime +
         "'s own frames are missing. For this event or target they need BPF, and so root, and "
         "neither --per-thread nor --overwrite");
  }
}

void InterpreterWatch::pause_for(const perf_event_attr& event, int pid,
                                 const Interpreter& interpreter) try {
  if (!pauser_)
    pauser_.emplace(machine_, event, sampling_.link,
                    std::bind_front(&InterpreterWatch::note, this));
  auto tids = kernel::list_threads(machine_, pid);
  if (const auto& target = sampling_.target; !event.inherit) {
    std::erase_if(tids, [&](int tid) {
      return std::ranges::count(target.threads, tid, &TargetThread::tid) == 0;
    });
  }
  pauser_->add(tids, interpreter);
} catch (const std::system_error& error) {
  note(interpreter.runtime +
       "'s own frames are missing, for want of a timer to pause it by: " + error.what());
}

// Only now, since such a program runs in every process that passes there.
void InterpreterWatch::attach_to_tracepoints(const StackCopier& copier) {
  std::set<std::array<std::uint64_t, 4>> places;
  for (std::size_t index = 0; index < sampling_.events.size(); ++index) {
    const auto& event = sampling_.events[index];
    const auto& attributes = event.attributes;
    const auto& counters = sampling_.opened[index].counters;
    if (!is_unwound_live(attributes) || !StackCopier::is_shared_event(event) || counters.empty() ||
        !places.insert({attributes.type, attributes.config, attributes.config1, attributes.config2})
             .second)
      continue;
    // Each counter of a probe that has no tracepoint is a probe of its own.
    const std::size_t count = attributes.type == PERF_TYPE_TRACEPOINT ? 1 : counters.size();
    try {
      for (const auto& counter : std::span(counters).first(count)) copier.attach_to_shared(counter);
    } catch (const std::system_error& error) {
      note("the stacks of '" + event.name + "' lack the frames of interpreters: " + error.what());
    }
  }
}

// Nobody expects a look at the whole machine to stop its programs.
const perf_event_attr* InterpreterWatch::event_to_pause_for() const {
  for (const auto& event : sampling_.events) {
    const auto& attributes = event.attributes;
    if (sampling_.target.kind != Target::Kind::system && is_unwound_live(attributes) &&
        time_between_samples(attributes) != 0)
      return &attributes;
  }
  return nullptr;
}

void InterpreterWatch::note(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  if (notes_.insert(text).second) host_.warn(text);
}

}  // namespace perfhost::capture
