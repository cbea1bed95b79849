#include "engine/capture/sample/blocked_time.hpp"

namespace perfhost::capture {

using kernel::ByteOrder;

void BlockedTime::hold(std::string sample) {
  const std::int32_t tid = layout_.head({sample.data(), ByteOrder::native}).tid;
  // Thread 0 is an idle CPU.
  if (tid > 0 && !exited_.contains(tid)) held_[tid] = std::move(sample);
}

void BlockedTime::play_switch(kernel::Record record, std::uint64_t time, std::string& out) {
  auto body = record.body();
  if (record.type() == PERF_RECORD_SWITCH_CPU_WIDE) body.u64();  // The other thread.
  body.i32();
  const auto held = held_.find(body.i32());
  if (held == held_.end()) return;
  const bool is_leaving = (record.misc() & PERF_RECORD_MISC_SWITCH_OUT) != 0;
  if (!is_leaving) charge(held->second, time, out);
  // A thread that was preempted waits for a CPU, and not for anything that its stack would show.
  if (!is_leaving || (record.misc() & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0) held_.erase(held);
}

void BlockedTime::settle(std::uint64_t time, std::string& out) {
  for (auto& [tid, sample] : held_) charge(sample, time, out);
}

void BlockedTime::charge(std::string& sample, std::uint64_t time, std::string& out) const {
  const std::uint64_t since = layout_.time({sample.data(), ByteOrder::native});
  if (time <= since) return;
  layout_.restamp(sample.data(), clock_id_, time, time - since);
  out += sample;
}

}  // namespace perfhost::capture
