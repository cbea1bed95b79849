#include "engine/query/borrowed_stacks.hpp"

namespace perfhost::query {

void BorrowedStacks::operator()(model::Batch& batch) {
  auto& stacks = source_.catalog().stacks;
  auto& names = source_.names();
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    auto& stack = batch.stack[row];
    if (stack != no_stack) {
      callers_[{batch.thread[row], names.symbol_of(stacks[stack].label)}] = stacks[stack].caller;
    } else if (!source_.events()[batch.event[row]].has_stacks()) {
      const auto found = callers_.find({batch.thread[row], names.symbol_of(batch.location[row])});
      if (found != callers_.end()) stack = stacks.callee(found->second, batch.location[row]);
    }
  }
}

}  // namespace perfhost::query
