#pragma once

#include <optional>

#include "abi/sample_layout.hpp"
#include "engine/model/address_locator.hpp"
#include "engine/model/batch.hpp"
#include "engine/model/read_settings.hpp"
#include "engine/perfdata/metadata.hpp"
#include "engine/unwind/unwind_rules.hpp"

namespace perfhost::sources {

// Turns a sample's call chain, or its copy of the stack, into an interned stack.
class StackBuilder {
 public:
  StackBuilder(const perfdata::Metadata& metadata, model::Catalog& catalog,
               const model::ProcessHistory& history, model::AddressLocator& locator,
               const model::ReadSettings& settings);

  struct Resolved {
    StackId stack = no_stack;
    model::Cut::Cause cut = model::Cut::Cause::none;
  };
  Resolved resolve(model::Task& task, std::uint32_t event, const kernel::SampleTail& tail);

  // The sample's link register, or 0.
  std::uint64_t link_of(std::uint32_t event, const kernel::SampleTail& tail) const;

  // Most chains recur, so they are looked up whole. The lookups wait until several are known, which
  // lets their trips to memory overlap.
  void defer(model::Task& task, const kernel::Words& chain, std::uint32_t row,
             std::uint64_t link = 0) {
    const std::uint64_t digest =
        (std::hash<std::string_view>()(chain.bytes()) ^ link * golden_ratio) +
        pack(history_.kernel_version(), task.process->version) * golden_ratio;
    auto& cached = chain_cache_[digest >> (64 - chain_cache_bits)];
    __builtin_prefetch(&cached);
    deferred_.push_back({digest, &cached, &task, chain, link, row});
  }
  // Call this before a mapping changes, and before the batch is read.
  void resolve_deferred(model::Batch& batch);

  // Whether samples held copies of stacks from a CPU that we cannot unwind.
  bool met_foreign_stacks() const { return met_foreign_stacks_; }

 private:
  static constexpr int chain_cache_bits = 17;

  // A 64-bit digest stands for a chain: about one new chain in 10^14 is taken for another.
  struct CachedChain {
    std::uint64_t digest = 0;
    StackId stack = no_stack;
  };

  struct DeferredChain {
    std::uint64_t digest;
    CachedChain* cached;
    model::Task* task;
    kernel::Words chain;
    std::uint64_t link;
    std::uint32_t row;
  };

  void read_chain(const model::Task& task, const kernel::Words& chain, std::uint64_t link);
  void mend_innermost_call(const model::Task& task, std::size_t first_user_frame,
                           std::uint64_t link);
  StackId intern_frames(model::Task& task);
  model::Cut::Cause add_unwound_frames(const model::Task& task, std::uint32_t event,
                                       const kernel::SampleTail& tail);

  const perfdata::Metadata& metadata_;
  model::Catalog& catalog_;
  const model::ProcessHistory& history_;
  model::AddressLocator& locator_;
  std::uint32_t most_frames_;
  std::vector<CachedChain> chain_cache_;
  std::vector<DeferredChain> deferred_;
  std::optional<unwind::UnwindRules> unwind_rules_;
  std::optional<unwind::UnwindRules> link_rules_;
  bool met_foreign_stacks_ = false;

  std::vector<LocationId> frames_;  // Of the current sample, innermost first.
};

}  // namespace perfhost::sources
