#pragma once

#include "engine/model/sample_source.hpp"

namespace perfhost::query {

// --show-ref-call-graph: the samples of an event without stacks get the callers that their thread
// last had in the same function, by any event with stacks. Batches must be in time order.
class BorrowedStacks {
 public:
  explicit BorrowedStacks(model::SampleSource& source) : source_(source) {}

  void operator()(model::Batch& batch);

 private:
  model::SampleSource& source_;
  boost::unordered_flat_map<std::pair<ThreadId, SymbolId>, StackId> callers_;
};

}  // namespace perfhost::query
