#include "frontend/scripting/thread_rows.hpp"

#include <algorithm>
#include <functional>

#include "support/printable.hpp"

namespace perfhost::script {

ThreadRows::ThreadRows(Functions& functions, std::uint64_t machine, bool execs_are_marked)
    : functions_(functions), machine_(machine), execs_are_marked_(execs_are_marked) {
  rename(thread(0, 0), {"swapper"});
}

ThreadRows::Thread& ThreadRows::thread(std::int32_t pid, std::int32_t tid) {
  auto [entry, is_new] = threads_.try_emplace(tid);
  if (is_new) entry->second = {pid, tid, {{":" + std::to_string(tid)}}};
  if (entry->second.pid == -1) entry->second.pid = pid;
  return entry->second;
}

void ThreadRows::rename(Thread& thread, Name name) {
  if (!thread.is_named) thread.names.clear();
  thread.is_named = true;
  thread.names.push_back(std::move(name));
}

void ThreadRows::follow(kernel::Record record, std::uint64_t time) {
  if (record.type() == PERF_RECORD_COMM) {
    const auto change = kernel::NameRecord::parse(record);
    rename(thread(change.pid, change.tid), {printable(std::string(change.name)), time,
                                            (record.misc() & PERF_RECORD_MISC_COMM_EXEC) != 0});
  } else if (record.type() == PERF_RECORD_FORK) {
    const auto fork = kernel::TaskRecord::parse(record);
    const Thread parent = thread(fork.parent_pid, fork.parent_tid);
    threads_.erase(fork.tid);
    auto& child = thread(fork.pid, fork.tid);
    if (parent.is_named) rename(child, {parent.names.back().text, time});
  }
}

bool ThreadRows::is_named(std::int32_t tid) const {
  const auto found = threads_.find(tid);
  return found != threads_.end() && found->second.is_named;
}

ThreadRows::Name& ThreadRows::program_of(Thread& leader) const {
  auto& names = leader.names;
  if (!execs_are_marked_) return names.back();
  const auto latest = std::find_if(names.rbegin(), names.rend(), std::mem_fn(&Name::by_exec));
  if (latest != names.rend()) return *latest;
  // A process from before the recording is announced as a fork, and so starts as its parent.
  return names.size() > 1 && names.front().since == 0 ? names[1] : names.front();
}

bool ThreadRows::write_thread(Thread& thread, const Thread& leader) {
  if (thread.row != 0) return false;
  thread.row = ++last_thread_;
  functions_.call("thread_table", {thread.row, machine_, leader.row, thread.pid, thread.tid});
  return true;
}

bool ThreadRows::write_name(Name& name, const Thread& thread) {
  if (name.row != 0) return false;
  name.row = ++last_name_;
  functions_.call("comm_table",
                  {name.row, name.text, thread.row, name.since, name.by_exec ? 1 : 0});
  return true;
}

void ThreadRows::write_link(const Name& name, const Thread& thread) {
  functions_.call("comm_thread_table", {++last_link_, name.row, thread.row});
}

ThreadRows::Rows ThreadRows::rows_of(std::int32_t pid, std::int32_t tid) {
  auto& own = thread(pid, tid);
  auto& leader = own.pid == -1 ? own : thread(own.pid, own.pid);
  write_thread(leader, leader);
  auto& program = program_of(leader);
  if (write_name(program, leader)) write_link(program, leader);
  if (write_thread(own, leader)) write_link(program, own);
  write_name(own.names.back(), own);
  return {own.row, program.row};
}

}  // namespace perfhost::script
