#include "engine/capture/sample/stack_copying.hpp"

#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>

#include "engine/capture/sample/chain_maker.hpp"
#include "engine/capture/waits/wait_plan.hpp"
#include "engine/events/generic_events.hpp"
#include "perf/ring_buffer.hpp"

namespace perfhost::capture {
namespace {

using events::EventRequest;

constexpr auto kernel_sizes = std::to_array<std::uint32_t>({8192, 32768, largest_stack_copy});
constexpr std::uint32_t first_guess = 64 << 10;

constexpr std::size_t least_buffer_bytes = 4 << 20;
constexpr std::size_t most_buffer_bytes = 16 << 20;
constexpr std::size_t bytes_for_all_buffers = 256 << 20;

// A buffer holds at least so many of the kernel's copies, which are all as large.
constexpr std::size_t least_copies_a_buffer = 8;

bool may_lock_any_memory() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> sets{};
  return syscall(SYS_capget, &header, sets.data()) == 0 &&
         (sets[0].effective & CAP_TO_MASK(CAP_IPC_LOCK)) != 0;
}

bool can_map(std::size_t count, std::size_t bytes) try {
  auto dummy = events::numbered_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY).attributes;
  dummy.exclude_kernel = dummy.exclude_hv = dummy.disabled = 1;
  std::vector<kernel::RingBuffer> rings;
  while (rings.size() < count)
    rings.emplace_back(kernel::Counter(dummy, {.tid = 0}).descriptor(),
                       bytes / kernel::page_size());
  return true;
} catch (const std::system_error&) {
  return false;
}

// The size of a copy is set before the buffers are mapped. This user's other recordings count
// against the limit, so only a trial tells how large they will be.
std::size_t mappable_bytes(const kernel::Machine& machine, const Target& target,
                           std::size_t wanted) {
  if (!lockable_bytes_a_cpu(machine)) return wanted;
  const std::size_t count =
      target.cpus.front() == kernel::any_cpu ? target.threads.size() : target.cpus.size();
  std::size_t bytes = wanted;
  while (bytes > kernel::page_size() && !can_map(count, bytes)) bytes /= 2;
  return bytes;
}

std::vector<std::uint32_t> kernel_sizes_up_to(std::size_t most) {
  return {kernel_sizes.begin(),
          std::max(kernel_sizes.begin() + 1, std::ranges::upper_bound(kernel_sizes, most))};
}

StackCopier::Programs programs_for(const EventRequest& event) {
  if (!is_unwound_live(event.attributes) || event.attributes.write_backward) return {};
  if (StackCopier::is_shared_event(event))
    return 1U << STACK_COPIER_AT_TRACEPOINTS | 1U << STACK_COPIER_AT_PROBES;
  return 1U << (event.adapts_stack_copy ? STACK_COPIER_STACKS : STACK_COPIER_AT_SAMPLES);
}

// A switch may miss a sample or take one twice, which matters only where they are counted exactly.
bool may_switch(std::span<const EventRequest> events, std::size_t index) {
  const auto& event = events[index];
  const auto& attributes = event.attributes;
  const bool is_clock =
      attributes.type == PERF_TYPE_SOFTWARE && attributes.config <= PERF_COUNT_SW_TASK_CLOCK;
  return event.adapts_stack_copy && (attributes.freq || is_clock) && event.filter.empty() &&
         !event.is_member && events::end_of_group(events, index) == index + 1 &&
         !attributes.write_backward && !attributes.inherit_stat;
}

// Until the samples show a need for more, a buffer holds those of 8 ms.
std::uint32_t first_size(const perf_event_attr& attributes, std::size_t buffer_bytes) {
  const std::uint64_t rate =
      attributes.freq ? attributes.sample_freq
                      : 1'000'000'000 / std::max<std::uint64_t>(attributes.sample_period, 1);
  return kernel_sizes_up_to(buffer_bytes / std::max<std::size_t>(rate / 125, least_copies_a_buffer))
      .back();
}

// Large samples leave little time between the usual wake-up, at half full, and an overflow.
void wake_early(perf_event_attr& attributes, std::size_t buffer_bytes) {
  attributes.watermark = 1;
  attributes.wakeup_watermark =
      static_cast<std::uint32_t>(std::min<std::size_t>(buffer_bytes / 4, 2 << 20));
}

}  // namespace

std::optional<std::uint64_t> lockable_bytes_a_cpu(const kernel::Machine& machine) {
  rlimit limit{};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  if (may_lock_any_memory() || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return 1024 * static_cast<std::uint64_t>(machine.setting("perf_event_mlock_kb").value_or(0)) +
         limit.rlim_cur / machine.online_cpus().size();
}

std::uint32_t largest_kernel_copy(const kernel::Machine& machine) {
  const std::size_t bytes = std::bit_floor(lockable_bytes_a_cpu(machine).value_or(SIZE_MAX));
  return kernel_sizes_up_to(bytes / least_copies_a_buffer).back();
}

StackCopying::StackCopying(const kernel::Machine& machine, const SamplingRequest& request,
                           const Target& target, std::span<EventRequest> events) {
  const bool has_copier = try_copier(machine, request, target, events);
  if (std::ranges::none_of(events, &EventRequest::adapts_stack_copy)) return;
  buffer_bytes_ = has_copier
                      ? std::clamp(std::bit_floor(bytes_for_all_buffers / target.cpus.size()),
                                   least_buffer_bytes, most_buffer_bytes)
                      : least_buffer_bytes;
  const std::size_t likely_bytes = request.buffer_pages
                                       ? *request.buffer_pages * kernel::page_size()
                                       : mappable_bytes(machine, target, buffer_bytes_);
  if (!has_copier) prepare_sizes(target, events, likely_bytes);
  // The first event of a buffer decides when it wakes.
  if (size_ != 0 && !events.front().attributes.write_backward)
    wake_early(events.front().attributes, likely_bytes);
}

// Says whether it copies stacks. It may copy only the frames of interpreters.
bool StackCopying::try_copier(const kernel::Machine& machine, const SamplingRequest& request,
                              const Target& target, std::span<EventRequest> events) {
  StackCopier::Programs wanted;
  for (const auto& event : events) wanted |= programs_for(event);
  if (!request.host || target.cpus.front() == kernel::any_cpu || wanted.none()) return false;
  const auto switches = std::ranges::find(events, switch_event, &EventRequest::name);
  const auto waking = switches != events.end() && switches->adapts_stack_copy
                          ? kernel::waking_tracepoint(machine)
                          : std::nullopt;
  wanted[STACK_COPIER_WAKERS] = waking.has_value();
  try {
    copier_.emplace(*request.host, wanted).open_outputs(events.front().attributes, target.cpus);
    if (waking) copier_->open_wakers(waking_attributes(switches->attributes), *waking);
  } catch (const std::runtime_error&) {
    copier_.reset();  // `doctor` gives the reason.
    return false;
  }
  for (auto& event : events) {
    const auto own = programs_for(event);
    if (own[STACK_COPIER_AT_SAMPLES]) event.bpf_program = copier_->program(STACK_COPIER_AT_SAMPLES);
    if (!own[STACK_COPIER_STACKS]) continue;
    event.bpf_program = copier_->program(STACK_COPIER_STACKS);
    event.attributes.sample_stack_user = token_stack_copy;
  }
  copies_stacks_ = wanted[STACK_COPIER_STACKS];
  if (copies_stacks_) size_ = first_guess;
  return copies_stacks_;
}

void StackCopying::prepare_sizes(const Target& target, std::span<EventRequest> events,
                                 std::size_t likely_buffer_bytes) {
  sizes_ = kernel_sizes_up_to(likely_buffer_bytes / least_copies_a_buffer);
  const std::size_t descriptors =
      target.threads.size() * target.cpus.size() * events.size() * sizes_.size();
  for (std::size_t index = 0; index < events.size(); ++index) {
    if (!may_switch(events, index)) continue;
    if (size_ == 0) size_ = first_size(events[index].attributes, likely_buffer_bytes);
    events[index].attributes.sample_stack_user = size_;
    if (2 * descriptors < kernel::open_file_limit()) events[index].stack_sizes = sizes_;
  }
}

void StackCopying::start(std::size_t buffer_bytes) {
  if (size_ == 0) return;
  if (copier_ && copies_stacks_) {
    known_limit_ = static_cast<std::uint32_t>(
        std::min<std::size_t>(STACK_COPIER_MOST_BYTES, buffer_bytes / 4));
    size_ = std::min(size_, known_limit_);
    sizes_ = {std::min(kernel_sizes.front(), size_)};
    while (sizes_.back() < known_limit_) sizes_.push_back(2 * sizes_.back());
    copier_->set_limits(known_limit_, size_);
  }
  sizer_ = std::make_shared<CopySizer>(sizes_, size_);
}

std::optional<std::uint32_t> StackCopying::adapt(bool has_lost) {
  if (!sizer_) return std::nullopt;
  const std::uint32_t size = sizer_->choose(has_lost);
  const bool is_new = std::exchange(size_, size) != size;
  if (copier_ && copies_stacks_) {
    if (is_new) copier_->set_limits(known_limit_, size_);
    return std::nullopt;
  }
  // A thread that started during a switch may have missed it, so each is made twice.
  if (!std::exchange(has_just_switched_, is_new) && !is_new) return std::nullopt;
  return size_;
}

}  // namespace perfhost::capture
