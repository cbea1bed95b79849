#include "engine/sources/records/stack_builder.hpp"

#include <bit>
#include <utility>

#include "engine/sources/records/chain_frames.hpp"
#include "engine/unwind/link_register.hpp"

namespace perfhost::sources {
using Cause = model::Cut::Cause;

StackTables::StackTables(const perfdata::Metadata& recorded, model::SampleSource& source)
    : metadata(recorded),
      most_frames(source.settings().most_frames),
      folds(!source.settings().runtime_frames),
      chains(source.settings().stacks) {
  const bool has_copies = std::ranges::any_of(
      metadata.events, [](const auto& event) { return event.has(PERF_SAMPLE_STACK_USER); });
  // The samples of a 32-bit kernel are like those of a 32-bit process on a 64-bit one.
  const bool is_x86 = metadata.architecture() == "i686" || metadata.architecture() == "i386";
  if (const auto* architecture =
          unwind::find_architecture(is_x86 ? "x86_64" : metadata.architecture())) {
    unwinding.emplace(has_copies ? std::optional(source.host()) : std::nullopt, source.catalog(),
                      source.origin(), *architecture);
  }
  if (const auto* architecture = unwind::find_linking_architecture(metadata.architecture())) {
    link_rules.emplace(source.catalog(), *architecture);
  }
}

inline const unwind::Rule& StackBuilder::link_rule_at(LocationId location) {
  auto& rules = *tables_.link_rules;  // NOLINT(*-optional-access): the caller has checked.
  if (model::CatalogDraft::is_draft(location)) return rules.at(locator_.draft()[location]);
  auto& known = link_rules_[location];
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

// Gives the index of its first frame in user space, or no_id.
std::uint32_t StackBuilder::start_with_chain(const model::Spaces& spaces,
                                             const kernel::Words& words, std::uint64_t link,
                                             std::uint32_t row) {
  Chain chain{0, &spaces, words, link, row};
  queries_.clear();
  ask_for_frames(chain);
  locator_.locate_all(queries_);
  take_frames(chain, 0);
  unwound_rows_.push_back(row);
  return chain.first_user_frame;
}

Cause StackBuilder::add_copy(const model::Spaces& spaces, const LongSample& sample,
                             std::uint32_t row) {
  start_with_chain(spaces, sample.tail.call_chain, link_of(sample.event, sample.tail), row);
  const bool chain_has_user_frames =
      !frames_.empty() && locator_.draft()[frames_.back()].mode == PERFHOST_MODE_USER;
  const auto cut = chain_has_user_frames ? Cause::none : add_unwound_frames(spaces, sample);
  intern_frames();
  return cut;
}

bool StackBuilder::has_calls_in_branches(std::uint32_t event,
                                         const kernel::SampleTail& tail) const {
  const std::uint64_t kinds = tables_.metadata.events[event].attributes.branch_sample_type;
  return tail.branches.size() != 0 && (kinds & PERF_SAMPLE_BRANCH_CALL_STACK) != 0;
}

void StackBuilder::add_branches(const model::Spaces& spaces, const kernel::SampleTail& tail,
                                std::uint32_t row) {
  const auto add = [&](std::uint64_t address) {
    frames_.push_back(locator_.locate(spaces, PERFHOST_MODE_USER, address, false));
  };
  // Of the frame pointers' chain, only where the thread was is surely right.
  const std::uint32_t first = start_with_chain(spaces, tail.call_chain, 0, row);
  if (first < frames_.size()) {
    frames_.resize(first + 1);
  } else {
    add(tail.branches[1]);
  }
  for (std::size_t word = 0; word < tail.branches.size(); word += 3) add(tail.branches[word]);
  intern_frames();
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
  const auto& rule = link_rule_at(*first);
  if (chain_has_link) {
    if (const auto stale = unwind::stale_frame(rule, {first, frames_.end()}))
      frames_.erase(first + static_cast<std::ptrdiff_t>(*stale));
  } else if (unwind::lacks_caller(rule)) {
    const std::uint64_t address =
        link & architecture.address_mask(spaces.process->space.last_start());
    frames_.insert(first + 1, locator_.locate(spaces, PERFHOST_MODE_USER, address, true));
  }
}

// It was unwound while recording, so it has no innermost call to mend.
void StackBuilder::ask_for_unwound_frames(Chain& chain) {
  ChainFrames frames(chain.words);
  while (const auto frame = frames.next()) {
    if (frame->is_folded && tables_.folds) continue;
    locator_.prefetch(frame->address);
    queries_.push_back({chain.spaces, frame->address, frame->mode, frame->is_return});
    ++chain.frame_count;
  }
}

void StackBuilder::ask_for_frames(Chain& chain) {
  const auto& kernel = *chain.spaces->kernel;
  if (kernel.has_added_frames && has_added_frames(kernel, chain.words)) [[unlikely]] {
    return ask_for_unwound_frames(chain);
  }
  std::uint8_t mode = PERFHOST_MODE_USER;
  bool is_return = false;
  for (std::size_t index = 0; index < chain.words.size(); ++index) {
    const std::uint64_t address = chain.words[index];
    if (address >= PERF_CONTEXT_MAX) {
      mode = mode_of_context(address);
      // A chain comes back to user space after added frames, even if their names were lost.
      is_return = address == PERF_CONTEXT_USER && chain.first_user_frame < chain.frame_count;
      if (address == PERF_CONTEXT_USER && !is_return) chain.first_user_frame = chain.frame_count;
    } else {
      locator_.prefetch(address);
      queries_.push_back(
          {chain.spaces, address, mode, std::exchange(is_return, true) && !is_made_up(address)});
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

Cause StackBuilder::add_unwound_frames(const model::Spaces& spaces, const LongSample& sample) {
  if (!tables_.unwinding) {
    tables_.met_foreign_stacks = true;
    return Cause::none;
  }
  auto& code = code_ ? *code_ : code_.emplace(*tables_.unwinding);
  code.enter(*spaces.process, spaces.pid, false, unwind::Patience::for_files);
  const auto& attributes = tables_.metadata.events[sample.event].attributes;
  walk_user_stack(code,
                  {.head = sample.head,
                   .tail = sample.tail,
                   .order = tables_.metadata.order,
                   .register_mask = attributes.sample_regs_user,
                   .is_in_kernel = sample.mode != PERFHOST_MODE_USER,
                   .has_monotonic_time = unwind::has_monotonic_time(attributes),
                   .copy_limit = unwind::limit_of_copy(sample.tail)},
                  unwound_);
  // As perf does, this shows a caller by the last byte of its call.
  for (std::uint64_t back = 0; const std::uint64_t address : unwound_.addresses)
    frames_.push_back(
        locator_.locate(spaces, PERFHOST_MODE_USER, address - std::exchange(back, 1), false));
  return unwound_.cut;
}

}  // namespace perfhost::sources
