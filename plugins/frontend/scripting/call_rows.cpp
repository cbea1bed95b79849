#include "frontend/scripting/call_rows.hpp"

#include <algorithm>

namespace perfhost::script {

const CallPaths::Step& CallRows::innermost(const Thread& thread) const {
  return paths_.last_step(thread.calls.empty() ? CallPaths::root : thread.calls.back().path);
}

void CallRows::enter(Thread& thread, CallPaths::Step step, std::uint64_t return_address,
                     std::uint32_t flags, bool leaves_trace) {
  const auto caller = thread.calls.empty() ? CallPaths::root : thread.calls.back().path;
  thread.calls.push_back({paths_.extend(caller, step), return_address, flags, leaves_trace,
                          thread.time, thread.sample, thread.branches});
}

void CallRows::leave(Thread& thread, std::uint32_t flags) {
  const auto row_of = [this](Call& call) {
    return call.row != 0 ? call.row : call.row = ++last_row_;
  };
  Call call = thread.calls.back();
  thread.calls.pop_back();
  const std::uint64_t path = paths_.row_of(call.path);
  const std::uint64_t row = row_of(call);
  const std::uint64_t caller = thread.calls.empty() ? 0 : row_of(thread.calls.back());
  functions_.call("call_return_table",
                  {row, thread.owner.thread, thread.owner.program, path, call.time, thread.time,
                   thread.branches - call.branches_before, call.sample, thread.sample,
                   paths_.row_of(paths_.caller_of(call.path)), call.flags | flags, caller,
                   /*instructions*/ 0, /*cycles*/ 0});
}

void CallRows::leave_kernel(Thread& thread) {
  while (innermost(thread).in_kernel) leave(thread, no_return);
}

void CallRows::leave_all(Thread& thread) {
  thread.sample = 0;
  while (!thread.calls.empty()) leave(thread, no_return);
}

void CallRows::finish() {
  for (auto& [row, thread] : threads_) leave_all(thread);
}

void CallRows::follow(const Branch& branch) {
  auto& thread = threads_.try_emplace(branch.owner.thread, branch.owner).first->second;
  if (branch.is_leaders && thread.owner.program != branch.owner.program) {
    leave_all(thread);
    thread.owner = branch.owner;
  }
  thread.time = branch.time;
  thread.sample = branch.sample;
  const auto& [from, to] = std::tie(branch.from, branch.to);
  if (const auto& here = from.address != 0 ? from : to; thread.calls.empty() && here.address != 0) {
    enter(thread, here, here.address, no_call);
  }
  ++thread.branches;

  const auto is = [&](std::uint32_t bit) { return (branch.flow & bit) != 0; };
  const bool is_paused = !thread.calls.empty() && thread.calls.back().left_trace;
  if (is(PERFHOST_FLOW_CALL)) {
    // A call of the next instruction is how some code learns its own address.
    if (from.address == 0 || to.address == 0 || to.address == branch.next) return;
    enter(thread, to, branch.next, 0, is(PERFHOST_FLOW_TRACE_END));
  } else if (is(PERFHOST_FLOW_RETURN)) {
    if (to.address == 0 && is(PERFHOST_FLOW_SYSTEM_CALL)) leave_kernel(thread);
    if (from.address != 0 && to.address != 0) follow_return(thread, branch);
  } else if (is(PERFHOST_FLOW_TRACE_BEGIN)) {
    if (is_paused) leave(thread);
  } else if (is(PERFHOST_FLOW_TRACE_END)) {
    if (!thread.calls.empty() && !is_paused) enter(thread, {}, branch.next, 0, true);
  } else if (is(PERFHOST_FLOW_BRANCH) && branch.starts_function && from.symbol != to.symbol) {
    enter(thread, to, 0, by_jump);
  }
}

void CallRows::follow_return(Thread& thread, const Branch& branch) {
  auto& calls = thread.calls;
  if (calls.size() == 1 && innermost(thread).symbol == branch.from.symbol) return leave(thread);
  const auto match = std::find_if(calls.rbegin(), calls.rend(), [&](const Call& call) {
    return call.return_address == branch.to.address && (call.flags & by_jump) == 0;
  });
  if (match == calls.rend()) return follow_stray_return(thread, branch);
  for (auto skipped = match - calls.rbegin(); skipped > 0; --skipped) leave(thread, no_return);
  leave(thread);
}

// Its call came before the trace did, or it is a jump in disguise.
void CallRows::follow_stray_return(Thread& thread, const Branch& branch) {
  const auto& [from, to] = std::tie(branch.from, branch.to);
  if (!from.in_kernel || !to.in_kernel) leave_kernel(thread);
  if (from.in_kernel && !to.in_kernel && thread.calls.empty()) return enter(thread, to, 0, no_call);
  if (innermost(thread).symbol != from.symbol) {
    enter(thread, to, to.address, no_call);
    enter(thread, from, from.address, no_call);
    return leave(thread);
  }
  if (thread.calls.size() > 1) return enter(thread, to, 0, no_call | by_jump);
  if (!thread.calls.empty()) leave(thread);
  enter(thread, to, to.address, no_call);
}

}  // namespace perfhost::script
