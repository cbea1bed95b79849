#pragma once

#include <memory>

#include "engine/capture/sample/copy_sizer.hpp"
#include "engine/capture/sample/sampling_plan.hpp"
#include "engine/capture/sample/stack_copier.hpp"

namespace perfhost::capture {

// How `--call-graph auto` gets enough of each stack. With privilege, a BPF program copies what is
// in use. Without, the kernel copies a fixed size, and the recorder switches between a few.
class StackCopying {
 public:
  // It chooses the way, and changes the events to suit.
  StackCopying(const kernel::Machine& machine, const SamplingRequest& request, const Target& target,
               std::span<events::EventRequest> events);

  const StackCopier* copier() const { return copier_ ? &*copier_ : nullptr; }
  std::size_t buffer_bytes() const { return buffer_bytes_; }  // 0 if it has no wish.

  // Call this once the buffers are mapped, each of that size.
  void start(std::size_t buffer_bytes);
  const std::shared_ptr<CopySizer>& sizer() const { return sizer_; }  // Null if nothing adapts.

  // Call this in each round. It gives any size that the kernel's copies are to switch to.
  std::optional<std::uint32_t> adapt(bool has_lost);

 private:
  bool try_copier(const kernel::Machine& machine, const SamplingRequest& request,
                  const Target& target, std::span<events::EventRequest> events);
  void prepare_sizes(const Target& target, std::span<events::EventRequest> events,
                     std::size_t likely_buffer_bytes);

  std::optional<StackCopier> copier_;
  bool copies_stacks_ = false;
  std::size_t buffer_bytes_ = 0;
  std::uint32_t known_limit_ = 0;
  std::vector<std::uint32_t> sizes_;
  std::uint32_t size_ = 0;  // 0 if nothing adapts.
  bool has_just_switched_ = false;
  std::shared_ptr<CopySizer> sizer_;
};

// What the kernel will let this process lock for each CPU's buffers, if nothing else has any.
// Nothing if there is no limit.
std::optional<std::uint64_t> lockable_bytes_a_cpu(const kernel::Machine& machine);
// What that leaves room for, without BPF.
std::uint32_t largest_kernel_copy(const kernel::Machine& machine);

}  // namespace perfhost::capture
