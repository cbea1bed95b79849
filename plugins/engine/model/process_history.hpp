#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "abi/records.hpp"
#include "engine/model/address_space.hpp"
#include "engine/model/catalog.hpp"
#include "engine/symbols/jit/jit_table.hpp"

namespace perfhost::model {

// What the threads of a process share.
struct Process {
  // Times, or 0 for what happened before the recording.
  struct Life {
    std::uint64_t start = 0;
    std::uint64_t program_start = 0;  // Of its last exec, or else the same.
  };

  // What a JIT wrote down, and how far through that the last sample was, or else the fork.
  struct Jit {
    const symbols::JitTable* table = nullptr;
    FileId file = unknown_file;
    symbols::JitTable::Epoch epoch;
    bool is_inherited = false;
  };

  const Mapping* find(std::uint64_t address) const {
    const auto* found = space.find(address);
    return found == nullptr && before_exec ? before_exec->find(address) : found;
  }

  AddressSpace space;
  // The stacks of kernel samples still lead into the old program until an exec has finished.
  std::optional<AddressSpace> before_exec;
  Life life;
  std::vector<Jit> jits;      // The first that knows an address names it.
  std::uint32_t version = 0;  // Processes of one version give each address the same location.
};

// The kernel's modules are apart, since old recordings let its own range cover them.
struct KernelSpace {
  const Mapping* find(std::uint64_t address) const {
    const auto* module = modules.find(address);
    return module != nullptr ? module : image.find(address);
  }

  AddressSpace image;
  AddressSpace modules;
  bool has_added_frames = false;  // Those of unwinders, which lie among the modules.
  std::uint32_t version = 0;
};

// A thread as it is now.
struct Task {
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  ThreadId thread;
  bool has_name = false;
  bool has_exited = false;
  std::shared_ptr<Process> process;
};

// A thread's time on a CPU.
struct TimeSlice {
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  std::uint64_t start = 0;
  bool has_begun = true;  // False between the switch away from one thread and that to this one.
};

// The threads of a recording, their names and what they have mapped. One thread tells it what
// happens, in time order. If it keeps the past, any thread may ask about that afterwards.
class ProcessHistory {
 public:
  explicit ProcessHistory(Catalog& catalog);

  // Call this first. Without it, memory does not grow with the processes that have ended.
  void keep_past() { keeps_past_ = true; }

  // Makes up a nameless task if the recording has not mentioned it.
  Task& task(std::int32_t pid, std::int32_t tid) {
    auto*& recent = recent_slot(tid);
    if (recent == nullptr || recent->tid != tid || recent->pid == -1) [[unlikely]] {
      recent = &find_or_create(pid, tid);
    }
    return *recent;
  }

  // These two make up nothing, and may give null.
  const Task* find_task(std::int32_t tid) const;
  const Process* find_process(std::int32_t pid) const;

  // A sample taken during a context switch or an exit can pair the thread with another pid.
  ThreadId thread_as_sampled(const Task& task, std::int32_t pid) {
    return pid == task.pid ? task.thread : thread_under_pid(task.thread, pid);
  }

  Task& rename(std::int32_t pid, std::int32_t tid, std::string_view name);
  void set_cgroup_namespace(Task& task, std::uint64_t device, std::uint64_t inode);
  // Without `is_new`, the task ran before the recording, and its own mappings follow.
  Task& fork(const kernel::TaskRecord& ids, std::uint64_t time, bool is_new);
  void begin_exec(Task& task, std::uint64_t time);
  void finish_exec(Task& task, std::uint64_t time);
  void map(Task& task, std::uint64_t start, const Mapping& mapping, std::uint64_t time);
  void exit(std::int32_t tid);
  void add_time_slice(std::int32_t cpu, const TimeSlice& slice);

  // For whoever has changed a process directly. The second also notes that in the past.
  void mark_changed(Process& process) { process.version = ++last_version_; }
  void mark_changed(const Task& task, std::uint64_t time);

  // The kernel has no past.
  void map_kernel(std::uint64_t start, const Mapping& mapping);
  void map_module(std::uint64_t start, const Mapping& mapping);
  void note_added_frames() { kernel_.has_added_frames = true; }  // Before one is mapped.
  void mark_kernel_changed() { kernel_.version = ++last_version_; }
  const KernelSpace& kernel() const { return kernel_; }

  struct State {
    std::uint64_t start;
    Process process;
  };
  // The state of a process at that time, or else its first, and then all later ones of its pid.
  std::span<const State> states_from(std::int32_t pid, std::uint64_t time) const;

  // Who ran there then. Where no switch of that CPU is known, it is the thread `tid`.
  TimeSlice time_slice_at(std::int32_t cpu, std::int32_t tid, std::uint64_t time) const;

 private:
  Task*& recent_slot(std::int32_t tid) { return recent_[static_cast<std::uint8_t>(tid)]; }
  Task& find_or_create(std::int32_t pid, std::int32_t tid);
  std::shared_ptr<Process> process_of(std::int32_t pid) const;
  Task& create(std::int32_t pid, std::int32_t tid, std::shared_ptr<Process> process,
               const std::string* name = nullptr);
  Thread& succeed(Task& task);
  ThreadId thread_under_pid(ThreadId thread, std::int32_t pid);
  void note_state(const Task& task, std::uint64_t time);

  Catalog& catalog_;
  std::unordered_map<std::int32_t, Task> tasks_;
  std::array<Task*, 256> recent_{};
  boost::unordered_flat_map<std::int32_t, std::weak_ptr<Process>> processes_;
  boost::unordered_flat_map<std::pair<ThreadId, std::int32_t>, ThreadId> under_other_pids_;
  std::deque<std::int32_t> exited_;
  KernelSpace kernel_;
  std::uint32_t last_version_ = 0;

  bool keeps_past_ = false;
  std::unordered_map<std::int32_t, std::vector<State>> states_;  // By pid.
  std::map<std::int32_t, std::vector<TimeSlice>> time_slices_;   // By CPU.
};

}  // namespace perfhost::model
