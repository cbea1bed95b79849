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

StackTables::StackTables(const perfdata::Metadata& recorded, const model::Catalog& catalog,
                         const model::ReadSettings& settings)
    : metadata(recorded), most_frames(settings.most_frames), chains(settings.stacks) {
  if (const auto* architecture = unwind::find_architecture(metadata.architecture())) {
    unwind_rules.emplace(catalog, *architecture);
  }
  if (const auto* architecture = unwind::find_linking_architecture(metadata.architecture())) {
    link_rules.emplace(catalog, *architecture);
  }
}

inline const unwind::Rule& StackBuilder::rule_at(unwind::UnwindRules& rules, LocationId location) {
  if (model::CatalogDraft::is_draft(location)) return rules.at(locator_.draft()[location]);
  auto& known = rules_[location];
  if (known == nullptr) known = &rules.at(locator_.draft()[location]);
  return *known;
}

std::uint64_t StackBuilder::link_of(std::uint32_t event, const kernel::SampleTail& tail) const {
  if (!tables_.link_rules || tail.user_registers.abi != PERF_SAMPLE_REGS_ABI_64) return 0;
  const std::uint64_t link = tables_.link_rules->architecture().link_register_mask;
  const std::uint64_t sampled = tables_.metadata.events[event].attributes.sample_regs_user;
  if ((sampled & link) == 0) return 0;
  return tail.user_registers.values[static_cast<std::size_t>(std::popcount(sampled & (link - 1)))];
}

void StackBuilder::finish(model::Batch& batch) {
  queries_.clear();
  std::erase_if(chains_, [&](const Chain& chain) {
    return (batch.stack[chain.row] = tables_.chains.find(chain.digest)) != no_id;
  });
  for (auto& chain : chains_) ask_for_frames(chain);
  locator_.locate_all(queries_);
  for (std::size_t first_query = 0; const auto& chain : chains_) {
    take_frames(chain, first_query);
    intern_frames();
    first_query += chain.frame_count;
  }
  auto stack = interner_.finish(locator_.draft()).begin();
  for (const std::uint32_t row : unwound_rows_) batch.stack[row] = *stack++;
  for (const auto& chain : chains_) {
    if (!model::CatalogDraft::is_draft(*stack)) tables_.chains.add(chain.digest, *stack);
    batch.stack[chain.row] = *stack++;
  }
  chains_.clear();
  unwound_rows_.clear();
}

Cause StackBuilder::add_copy(const model::Spaces& spaces, std::uint32_t event,
                             const kernel::SampleTail& tail, std::uint32_t row) {
  Chain chain{0, &spaces, tail.call_chain, link_of(event, tail), row};
  queries_.clear();
  ask_for_frames(chain);
  locator_.locate_all(queries_);
  take_frames(chain, 0);
  const bool chain_has_user_frames =
      !frames_.empty() && locator_.draft()[frames_.back()].mode == PERFHOST_MODE_USER;
  const auto cut = chain_has_user_frames ? Cause::none : add_unwound_frames(spaces, event, tail);
  intern_frames();
  unwound_rows_.push_back(row);
  return cut;
}

void StackBuilder::intern_frames() {
  interner_.add(
      std::span(frames_).first(std::min<std::size_t>(frames_.size(), tables_.most_frames)));
}

void StackBuilder::mend_innermost_call(const model::Spaces& spaces, std::size_t first_user_frame,
                                       std::uint64_t link) {
  if (!tables_.link_rules) return;
  const auto& architecture = tables_.link_rules->architecture();
  const bool chain_has_link = architecture.link_register_mask == 0;
  if (link == 0 && !chain_has_link) return;
  const auto first = frames_.begin() + static_cast<std::ptrdiff_t>(first_user_frame);
  const auto& rule = rule_at(*tables_.link_rules, *first);
  if (chain_has_link) {
    if (const auto stale = unwind::stale_frame(rule, {first, frames_.end()}))
      frames_.erase(first + static_cast<std::ptrdiff_t>(*stale));
  } else if (unwind::lacks_caller(rule)) {
    const std::uint64_t address =
        link & architecture.address_mask(spaces.process->space.last_start());
    frames_.insert(first + 1, locator_.locate(spaces, PERFHOST_MODE_USER, address, true));
  }
}

void StackBuilder::ask_for_frames(Chain& chain) {
  std::uint8_t mode = PERFHOST_MODE_USER;
  bool is_return = false;
  for (std::size_t index = 0; index < chain.words.size(); ++index) {
    const std::uint64_t address = chain.words[index];
    if (address >= PERF_CONTEXT_MAX) {
      mode = mode_of_context(address);
      is_return = false;
      if (address == PERF_CONTEXT_USER) chain.first_user_frame = chain.frame_count;
    } else {
      locator_.prefetch(address);
      queries_.push_back({chain.spaces, address, mode, std::exchange(is_return, true)});
      ++chain.frame_count;
    }
  }
}

void StackBuilder::take_frames(const Chain& chain, std::size_t first_query) {
  frames_.resize(chain.frame_count);
  for (auto& frame : frames_) frame = queries_[first_query++].answer;
  if (tables_.link_rules && chain.first_user_frame < frames_.size())
    mend_innermost_call(*chain.spaces, chain.first_user_frame, chain.link);
}

Cause StackBuilder::add_unwound_frames(const model::Spaces& spaces, std::uint32_t event,
                                       const kernel::SampleTail& tail) {
  if (!tables_.unwind_rules) {
    tables_.met_foreign_stacks = true;
    return Cause::none;
  }
  auto cursor =
      unwind::Cursor::start(tables_.unwind_rules->architecture(),
                            tables_.metadata.events[event].attributes.sample_regs_user, tail,
                            tables_.metadata.order, spaces.process->space.last_start());
  for (std::size_t depth = 0; cursor && depth < most_unwound_frames; ++depth) {
    const LocationId location =
        locator_.locate(spaces, PERFHOST_MODE_USER, cursor->instruction(), false);
    if (depth != 0 && locator_.draft()[location].file == unknown_file) return Cause::no_rules;
    frames_.push_back(location);
    using Step = unwind::Cursor::Step;
    const auto step = cursor->step(rule_at(*tables_.unwind_rules, location));
    if (step == Step::to_caller) continue;
    if (step == Step::at_root) break;
    return step == Step::beyond_copy ? Cause::end_of_copy : Cause::no_rules;
  }
  return Cause::none;
}

}  // namespace perfhost::sources
