#pragma once

#include <map>
#include <perfhost/host.hpp>

#include "engine/events/event_request.hpp"
#include "perf/counter.hpp"
#include "support/stack_copier.h"

namespace perfhost::capture {

// The BPF program that copies as much of a stack as is in use, and the events that it writes by.
class StackCopier {
 public:
  // Throws std::runtime_error with the reason, as for a user without privilege.
  explicit StackCopier(const Host& host);

  // Whether the kernel would run it for that event's own samples alone.
  static bool serves(const events::EventRequest& event);

  int program() const { return program_.get(); }

  // Its records begin as that event's do, since the kernel may report a loss in their name.
  void open_outputs(const perf_event_attr& first, std::span<const int> cpus);
  const std::map<int, kernel::Counter>& outputs() const { return outputs_; }  // By CPU.
  std::size_t piece_offset() const { return piece_offset_; }
  std::uint64_t lost_samples() const;

  void set_limits(const stack_limits& limits) const;

 private:
  kernel::FileDescriptor program_;
  kernel::FileDescriptor output_map_;
  kernel::FileDescriptor limit_map_;
  std::map<int, kernel::Counter> outputs_;
  std::size_t piece_offset_ = 0;
  bool counts_losses_ = false;
};

}  // namespace perfhost::capture
