#include "tasks.hpp"

#include <algorithm>

namespace perfhost::sched {
namespace {

bool is_nameless(const Thread& thread) { return thread.name == ":" + std::to_string(thread.tid); }

void identify(Task& task, const Thread& thread) {
  task.thread = thread.id;
  task.name = thread.name;
  if (thread.pid != -1) task.pid = thread.pid;
}

}  // namespace

void Tasks::learn_threads(const Samples& samples) {
  const std::uint32_t last = std::ranges::max(std::span(samples.columns().thread, samples.size()));
  for (auto id = static_cast<std::uint32_t>(threads_.size()); id <= last; ++id) {
    auto& thread = threads_.emplace_back(profile_.thread(id));
    if (is_nameless(thread)) thread.tid = -1;
    threads_by_tid_[thread.tid].push_back(id);
  }
}

Task& Tasks::find(std::int32_t tid) {
  auto*& task = by_tid_[tid];
  if (task == nullptr) {
    task = &all_.emplace_back(Task{static_cast<std::uint32_t>(all_.size()), tid, tid});
    task->name = tid == 0 ? "swapper" : ":" + std::to_string(tid);
  }
  return *task;
}

Task& Tasks::running(std::int32_t tid, std::uint32_t sampled_thread) {
  auto& task = find(tid);
  // The ids differ once a task has been reaped, and inside a PID namespace.
  if (task.thread != sampled_thread && threads_[sampled_thread].tid == tid)
    identify(task, threads_[sampled_thread]);
  return task;
}

Task& Tasks::named(std::int32_t tid, std::string_view name) {
  auto& task = find(tid);
  // A worker's full name also has that of its queue.
  if (task.is_idle() || task.name.starts_with(name)) return task;
  task.name = name;
  std::ranges::replace_if(
      task.name, [](unsigned char each) { return each < ' ' || each == 0x7f; }, '?');
  const auto& ids = threads_by_tid_[tid];
  const auto same = std::find_if(ids.rbegin(), ids.rend(), [&](std::uint32_t id) {
    return threads_[id].name.starts_with(task.name);
  });
  if (same != ids.rend()) identify(task, threads_[*same]);
  return task;
}

const std::deque<Task>& Tasks::conclude() {
  for (auto& task : all_) {
    if (task.thread != UINT32_MAX) task.name = profile_.thread(task.thread).latest_name;
  }
  return all_;
}

}  // namespace perfhost::sched
