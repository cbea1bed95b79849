#include "engine/sources/hardware-trace/thread_flow.hpp"

#include <algorithm>

namespace perfhost::hardware_trace {
namespace {

// Calls whose returns the trace has missed must not pile up for ever.
constexpr std::ptrdiff_t most_calls = 1 << 14;

}  // namespace

void ThreadFlow::follow_calls(const perfhost_step& branch) {
  if ((branch.flow & PERFHOST_FLOW_CALL) != 0) {
    const auto* lengths = static_cast<const std::uint8_t*>(branch.data);
    const std::uint64_t next = branch.ip + (branch.count != 0 ? lengths[branch.count - 1] : 0);
    if (branch.target == 0 || branch.target == next) return;
    if (std::ssize(calls_) == most_calls)
      calls_.erase(calls_.begin(), calls_.end() - most_calls / 2);
    calls_.push_back({next, (branch.flow & PERFHOST_FLOW_TRACE_END) != 0});
  } else if ((branch.flow & PERFHOST_FLOW_TRACE_BEGIN) != 0) {
    return_to(branch.target);
    while (!calls_.empty() && calls_.back().left_trace) calls_.pop_back();
  } else if ((branch.flow & PERFHOST_FLOW_RETURN) != 0) {
    return_to(branch.target);
  }
}

// A longjmp or an exception leaves calls that will not return. A return that matches none is from
// a call before the trace began.
void ThreadFlow::return_to(std::uint64_t address) {
  const auto call = std::find_if(calls_.rbegin(), calls_.rend(), [address](const Call& each) {
    return each.return_address == address;
  });
  if (call != calls_.rend()) calls_.erase(call.base() - 1, calls_.end());
}

void ThreadFlow::remember(const perfhost_step& branch, std::size_t most) {
  std::uint64_t flags = 0;
  if ((branch.flow & PERFHOST_FLOW_IN_TRANSACTION) != 0) flags |= PERFHOST_BRANCH_IN_TRANSACTION;
  if ((branch.flow & PERFHOST_FLOW_ABORT) != 0) flags |= PERFHOST_BRANCH_ABORT;
  if (branches_.size() < most) branches_.emplace_back();
  branches_[remembered_++ % most] = {branch.ip, branch.target, flags};
}

}  // namespace perfhost::hardware_trace
