#pragma once

#include "engine/model/batch.hpp"
#include "engine/perfdata/event_index.hpp"
#include "engine/perfdata/metadata.hpp"

namespace perfhost::sources {

// --stitch-lbr. The CPU keeps calls in a small ring, and so forgets the outermost of a deep stack.
// If the oldest call that a sample has was in the same slot at its thread's previous sample, the
// callers of that one are taken to be its own.
class CallStitcher {
 public:
  CallStitcher(model::Catalog& catalog, const perfdata::Metadata& metadata,
               const perfdata::EventIndex& events, std::uint32_t most_frames)
      : catalog_(catalog), metadata_(metadata), events_(events), most_frames_(most_frames) {}

  static bool can_stitch(const events::Event& event);

  // Batches need their details, and must be in time order.
  void operator()(model::Batch& batch);

 private:
  struct Calls {
    std::uint64_t top_slot = 0;
    std::size_t own_count = 0;
    std::vector<perfhost_branch> all;  // The innermost first, and then those that were stitched on.
  };

  std::uint64_t top_slot_of(const model::Batch& batch, std::uint32_t row) const;
  void stitch(Calls& calls, const Calls& previous) const;
  StackId with_callers(StackId stack, std::span<const perfhost_branch> callers);

  model::Catalog& catalog_;
  const perfdata::Metadata& metadata_;
  const perfdata::EventIndex& events_;
  std::uint32_t most_frames_;
  std::uint64_t slots_ = 16;  // As far as the samples show. No CPU that notes calls has fewer.
  boost::unordered_flat_map<ThreadId, Calls> previous_;
};

}  // namespace perfhost::sources
