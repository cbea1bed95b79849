#pragma once

#include <optional>

#include "abi/sample_layout.hpp"
#include "engine/model/address_locator.hpp"
#include "engine/model/batch.hpp"
#include "engine/model/read_settings.hpp"
#include "engine/model/sample_source.hpp"
#include "engine/perfdata/metadata.hpp"
#include "engine/sources/records/chain_cache.hpp"
#include "engine/sources/records/stack_interner.hpp"
#include "engine/unwind/walk.hpp"

namespace perfhost::sources {

// What the stack builders of all threads share.
struct StackTables {
  StackTables(const perfdata::Metadata& recorded, model::SampleSource& source);

  const perfdata::Metadata& metadata;
  std::uint32_t most_frames;
  bool folds;
  ChainCache chains;
  std::optional<unwind::Knowledge> unwinding;
  std::optional<unwind::UnwindRules> link_rules;
  // Whether samples held copies of stacks from a CPU that we cannot unwind.
  std::atomic<bool> met_foreign_stacks = false;
};

// Turns a sample's call chain, or its copy of the stack, into an interned stack, for one thread.
class StackBuilder {
 public:
  StackBuilder(StackTables& tables, model::AddressLocator& locator)
      : tables_(tables), locator_(locator) {}

  static std::uint64_t digest_of(const model::Spaces& spaces) {
    return digest_with(spaces.guests != nullptr ? 1 : 2,
                       pack(spaces.kernel->version, spaces.process->version));
  }
  // `start` is that of the spaces.
  static std::uint64_t digest_of(std::uint64_t start, const kernel::Words& chain) {
    for (std::size_t index = 0; index < chain.size(); ++index)
      start = digest_with(start, chain[index]);
    return start;
  }

  // Whether the location of a sample may depend on its chain.
  bool folds(const model::Spaces& spaces) const {
    return spaces.kernel->has_added_frames && tables_.folds;
  }

  // The sample's link register, or 0.
  std::uint64_t link_of(std::uint32_t event, const kernel::SampleTail& tail) const;

  // A row gets its stack from `finish`. Most chains recur, so they are looked up whole.
  void add_chain(const model::Spaces& spaces, const kernel::Words& chain, std::uint32_t row,
                 std::uint64_t link = 0) {
    const std::uint64_t digest = digest_with(digest_of(digest_of(spaces), chain), link);
    tables_.chains.prefetch(digest);
    chains_.push_back({digest, &spaces, chain, link, row});
  }
  // Says why the stack is cut, if it is.
  struct LongSample {
    std::uint32_t event;
    std::uint8_t mode;
    const kernel::SampleHead& head;
    const kernel::SampleTail& tail;
  };
  model::Cut::Cause add_copy(const model::Spaces& spaces, const LongSample& sample,
                             std::uint32_t row);

  // The callers in user space are the branches of a sample by `--call-graph lbr`.
  bool has_calls_in_branches(std::uint32_t event, const kernel::SampleTail& tail) const;
  void add_branches(const model::Spaces& spaces, const kernel::SampleTail& tail, std::uint32_t row);

  void finish(model::Batch& batch);

 private:
  struct Chain {
    std::uint64_t digest;
    const model::Spaces* spaces;
    kernel::Words words;
    std::uint64_t link;
    std::uint32_t row;
    std::uint32_t frame_count = 0;
    std::uint32_t first_user_frame = no_id;
  };

  const unwind::Rule& link_rule_at(LocationId location);
  void ask_for_frames(Chain& chain);
  void ask_for_unwound_frames(Chain& chain);
  void take_frames(const Chain& chain, std::size_t first_query);
  void mend_innermost_call(const model::Spaces& spaces, std::size_t first_user_frame,
                           std::uint64_t link);
  void intern_frames();
  std::uint32_t start_with_chain(const model::Spaces& spaces, const kernel::Words& words,
                                 std::uint64_t link, std::uint32_t row);
  model::Cut::Cause add_unwound_frames(const model::Spaces& spaces, const LongSample& sample);

  StackTables& tables_;
  model::AddressLocator& locator_;
  StackInterner interner_;
  std::vector<Chain> chains_;
  std::vector<std::uint32_t> unwound_rows_;
  std::vector<model::AddressLocator::Query> queries_;
  std::vector<LocationId> frames_;        // Of the current sample, innermost first.
  ById<const unwind::Rule*> link_rules_;  // By location.
  std::optional<unwind::CodeView> code_;  // From the first copy on.
  unwind::UserStack unwound_;
};

}  // namespace perfhost::sources
