#include "engine/sources/records/stack_builder.hpp"

#include <bit>
#include <utility>

#include "engine/unwind/cursor.hpp"
#include "engine/unwind/link_register.hpp"

namespace perfhost::sources {
using Cause = model::Cut::Cause;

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

StackBuilder::StackBuilder(const perfdata::Metadata& metadata, model::Catalog& catalog,
                           const model::ProcessHistory& history, model::AddressLocator& locator,
                           const model::ReadSettings& settings)
    : metadata_(metadata),
      catalog_(catalog),
      history_(history),
      locator_(locator),
      most_frames_(settings.most_frames),
      chain_cache_(settings.stacks ? 1 << chain_cache_bits : 0) {
  if (const auto* architecture = unwind::find_architecture(metadata.architecture())) {
    unwind_rules_.emplace(catalog, *architecture);
  }
  if (const auto* architecture = unwind::find_linking_architecture(metadata.architecture())) {
    link_rules_.emplace(catalog, *architecture);
  }
}

std::uint64_t StackBuilder::link_of(std::uint32_t event, const kernel::SampleTail& tail) const {
  if (!link_rules_ || tail.user_registers.abi != PERF_SAMPLE_REGS_ABI_64) return 0;
  const std::uint64_t link = link_rules_->architecture().link_register_mask;
  const std::uint64_t sampled = metadata_.events[event].attributes.sample_regs_user;
  if ((sampled & link) == 0) return 0;
  return tail.user_registers.values[static_cast<std::size_t>(std::popcount(sampled & (link - 1)))];
}

void StackBuilder::resolve_deferred(model::Batch& batch) {
  for (const auto& [digest, cached, task, chain, link, row] : deferred_) {
    if (cached->digest != digest) {
      read_chain(*task, chain, link);
      *cached = {digest, intern_frames(*task)};
    }
    batch.stack[row] = cached->stack;
  }
  deferred_.clear();
}

StackBuilder::Resolved StackBuilder::resolve(model::Task& task, std::uint32_t event,
                                             const kernel::SampleTail& tail) {
  read_chain(task, tail.call_chain, link_of(event, tail));
  const bool chain_has_user_frames =
      !frames_.empty() && catalog_.locations[frames_.back()].mode == PERFHOST_MODE_USER;
  const auto cut = tail.user_stack.empty() || chain_has_user_frames
                       ? Cause::none
                       : add_unwound_frames(task, event, tail);
  return {intern_frames(task), cut};
}

StackId StackBuilder::intern_frames(model::Task& task) {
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
    stack = catalog_.stacks.callee(stack, *frame);
    last.push_back({*frame, stack});
  }
  return stack;
}

void StackBuilder::mend_innermost_call(const model::Task& task, std::size_t first_user_frame,
                                       std::uint64_t link) {
  if (!link_rules_) return;
  const auto& architecture = link_rules_->architecture();
  const bool chain_has_link = architecture.link_register_mask == 0;
  if (link == 0 && !chain_has_link) return;
  const auto first = frames_.begin() + static_cast<std::ptrdiff_t>(first_user_frame);
  const auto& rule = link_rules_->at(*first);
  if (chain_has_link) {
    if (const auto stale = unwind::stale_frame(rule, {first, frames_.end()}))
      frames_.erase(first + static_cast<std::ptrdiff_t>(*stale));
  } else if (unwind::lacks_caller(rule)) {
    const std::uint64_t address =
        link & architecture.address_mask(task.process->space.last_start());
    frames_.insert(first + 1, locator_.locate(task, PERFHOST_MODE_USER, address, true));
  }
}

void StackBuilder::read_chain(const model::Task& task, const kernel::Words& chain,
                              std::uint64_t link) {
  frames_.clear();
  std::size_t first_user_frame = SIZE_MAX;
  std::uint8_t mode = PERFHOST_MODE_USER;
  bool is_return = false;
  for (std::size_t index = 0; index < chain.size(); ++index) {
    const std::uint64_t address = chain[index];
    if (address >= PERF_CONTEXT_MAX) {
      mode = mode_of_context(address);
      is_return = false;
      if (address == PERF_CONTEXT_USER) first_user_frame = frames_.size();
    } else {
      frames_.push_back(locator_.locate(task, mode, address, std::exchange(is_return, true)));
    }
  }
  if (link_rules_ && first_user_frame < frames_.size())
    mend_innermost_call(task, first_user_frame, link);
}

Cause StackBuilder::add_unwound_frames(const model::Task& task, std::uint32_t event,
                                       const kernel::SampleTail& tail) {
  if (!unwind_rules_) {
    met_foreign_stacks_ = true;
    return Cause::none;
  }
  auto cursor = unwind::Cursor::start(unwind_rules_->architecture(),
                                      metadata_.events[event].attributes.sample_regs_user, tail,
                                      metadata_.order, task.process->space.last_start());
  for (std::size_t depth = 0; cursor && depth < most_unwound_frames; ++depth) {
    const LocationId location =
        locator_.locate(task, PERFHOST_MODE_USER, cursor->instruction(), false);
    if (depth != 0 && catalog_.locations[location].file == unknown_file) return Cause::no_rules;
    frames_.push_back(location);
    using Step = unwind::Cursor::Step;
    const auto step = cursor->step(unwind_rules_->at(location));
    if (step == Step::to_caller) continue;
    if (step == Step::at_root) break;
    return step == Step::beyond_copy ? Cause::end_of_copy : Cause::no_rules;
  }
  return Cause::none;
}

}  // namespace perfhost::sources
