#pragma once

#include <bitset>
#include <map>
#include <perfhost/host.hpp>

#include "abi/sample_layout.hpp"
#include "engine/events/event_request.hpp"
#include "perf/counter.hpp"
#include "support/list_entries.h"
#include "system/waiting_thread.hpp"

namespace perfhost::capture {

// The BPF programs that copy as much of a stack as is in use and the frames of interpreters, and
// the events that they write by.
class StackCopier {
 public:
  using Programs = std::bitset<STACK_COPIER_PROGRAMS>;

  // Throws std::runtime_error with the reason, as for a user without privilege.
  explicit StackCopier(const Host& host, Programs wanted = 1U << STACK_COPIER_STACKS);

  // Whether a program would run for every process there, and not for that event's samples alone.
  static bool is_shared_event(const events::EventRequest& event);
  int program(std::size_t which) const { return programs_.at(which).get(); }
  void attach_to_shared(const kernel::Counter& counter) const;  // Throws std::system_error.
  void add_interpreter(const list_key& program, const list_plan& plan) const;

  // Its records begin as that event's do, since the kernel may report a loss in their name.
  void open_outputs(const perf_event_attr& first, std::span<const int> cpus);
  const std::map<int, kernel::Counter>& outputs() const { return outputs_; }  // By CPU.
  const std::optional<kernel::SampleLayout>& output_layout() const { return output_layout_; }
  std::uint64_t lost_samples() const;

  // From then on, whoever wakes a thread that has been sampled gives a sample of that event.
  void open_wakers(const perf_event_attr& attributes, const kernel::WakingTracepoint& tracepoint);
  const std::map<int, kernel::Counter>& waker_outputs() const { return waker_outputs_; }

  void set_limits(std::uint32_t known, std::uint32_t guessed) const;

 private:
  std::array<kernel::FileDescriptor, STACK_COPIER_PROGRAMS> programs_;
  kernel::FileDescriptor output_map_;
  kernel::FileDescriptor waker_map_;
  kernel::FileDescriptor limit_map_;
  kernel::FileDescriptor plan_map_;
  std::map<int, kernel::Counter> outputs_;
  std::optional<kernel::SampleLayout> output_layout_;
  std::map<int, kernel::Counter> waker_outputs_;
  std::optional<kernel::Counter> waking_;  // It only holds the program.
  std::uint32_t woken_offset_ = 0;
  bool counts_losses_ = false;
};

}  // namespace perfhost::capture
