#pragma once

#include <bitset>
#include <map>
#include <perfhost/host.hpp>

#include "abi/sample_layout.hpp"
#include "engine/events/event_request.hpp"
#include "perf/counter.hpp"
#include "support/list_entries.h"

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

  void set_limits(const stack_limits& limits) const;

 private:
  std::array<kernel::FileDescriptor, STACK_COPIER_PROGRAMS> programs_;
  kernel::FileDescriptor output_map_;
  kernel::FileDescriptor limit_map_;
  kernel::FileDescriptor plan_map_;
  std::map<int, kernel::Counter> outputs_;
  std::optional<kernel::SampleLayout> output_layout_;
  bool counts_losses_ = false;
};

}  // namespace perfhost::capture
