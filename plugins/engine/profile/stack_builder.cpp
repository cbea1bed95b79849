#include "profile/stack_builder.hpp"

#include <utility>

#include "unwind/cursor.hpp"

namespace perfhost::profile {
namespace {

// More than a 64 KiB stack copy can hold. It ends a loop through forged signal frames.
constexpr std::size_t most_unwound_frames = 8192;

std::uint8_t mode_of_context(std::uint64_t context) {
  switch (context) {
    case PERF_CONTEXT_KERNEL:
      return PERFHOST_MODE_KERNEL;
    case PERF_CONTEXT_USER:
      return PERFHOST_MODE_USER;
    case PERF_CONTEXT_HV:
      return PERFHOST_MODE_HYPERVISOR;
    case PERF_CONTEXT_GUEST_KERNEL:
      return PERFHOST_MODE_GUEST_KERNEL;
    case PERF_CONTEXT_GUEST_USER:
      return PERFHOST_MODE_GUEST_USER;
    default:
      return PERFHOST_MODE_UNKNOWN;
  }
}

}  // namespace

StackBuilder::StackBuilder(const perfdata::Metadata& metadata, Catalog& catalog,
                           AddressLocator& locator, const ReadSettings& settings)
    : metadata_(metadata),
      catalog_(catalog),
      locator_(locator),
      most_frames_(settings.most_frames),
      chain_cache_(settings.stacks ? 1 << chain_cache_bits : 0) {
  if (const auto* architecture = unwind::find_architecture(metadata.architecture())) {
    unwind_rules_.emplace(catalog, *architecture);
  }
}

void StackBuilder::resolve_deferred(Batch& batch) {
  for (const auto& [digest, cached, task, chain, row] : deferred_) {
    if (cached->digest != digest) {
      *cached = {digest, resolve(*task, 0, {.call_chain = chain})};
    }
    batch.stack[row] = cached->stack;
  }
  deferred_.clear();
}

StackId StackBuilder::resolve(Task& task, std::uint32_t event, const kernel::SampleTail& tail) {
  frames_.clear();
  add_chain_frames(task, tail.call_chain);
  const bool chain_has_user_frames =
      !frames_.empty() && catalog_.locations[frames_.back()].mode == PERFHOST_MODE_USER;
  if (!tail.user_stack.empty() && !chain_has_user_frames) add_unwound_frames(task, event, tail);
  if (frames_.size() > most_frames_) frames_.resize(most_frames_);

  auto& last = task.last_stack;
  auto frame = frames_.rbegin();
  std::size_t shared = 0;
  for (; frame != frames_.rend() && shared < last.size() && last[shared].location == *frame;
       ++frame) {
    ++shared;
  }
  last.resize(shared);
  StackId stack = last.empty() ? no_stack : last.back().stack;
  for (; frame != frames_.rend(); ++frame) {
    stack = catalog_.stacks.intern(stack, *frame);
    last.push_back({*frame, stack});
  }
  return stack;
}

void StackBuilder::add_chain_frames(const Task& task, const kernel::Words& chain) {
  std::uint8_t mode = PERFHOST_MODE_USER;
  bool is_return = false;
  for (std::size_t index = 0; index < chain.size(); ++index) {
    const std::uint64_t address = chain[index];
    if (address >= PERF_CONTEXT_MAX) {
      mode = mode_of_context(address);
      is_return = false;
    } else {
      frames_.push_back(locator_.locate(task, mode, address, std::exchange(is_return, true)));
    }
  }
}

void StackBuilder::add_unwound_frames(const Task& task, std::uint32_t event,
                                      const kernel::SampleTail& tail) {
  if (!unwind_rules_) {
    met_foreign_stacks_ = true;
    return;
  }
  auto cursor = unwind::Cursor::start(unwind_rules_->architecture(),
                                      metadata_.events[event].attributes.sample_regs_user, tail,
                                      metadata_.order);
  for (std::size_t depth = 0; cursor && depth < most_unwound_frames; ++depth) {
    const LocationId location =
        locator_.locate(task, PERFHOST_MODE_USER, cursor->instruction(), false);
    if (depth != 0 && catalog_.locations[location].file == unknown_file) {
      ++failures_.without_rules;
      return;
    }
    frames_.push_back(location);
    using Step = unwind::Cursor::Step;
    const auto step = cursor->step(unwind_rules_->at(location));
    if (step == Step::to_caller) continue;
    if (step == Step::beyond_copy) ++failures_.beyond_copy;
    if (step == Step::lost) ++failures_.without_rules;
    return;
  }
}

}  // namespace perfhost::profile
