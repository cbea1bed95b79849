#include "engine/query/browsing/focus_filter.hpp"

namespace perfhost::browsing {
namespace {

bool remembered(std::vector<std::optional<bool>>& verdicts, std::size_t id, auto decide) {
  if (id >= verdicts.size()) verdicts.resize(2 * id + 1);
  auto& verdict = verdicts[id];
  return verdict ? *verdict : verdict.emplace(decide());
}

}  // namespace

FocusFilter::FocusFilter(Focus focus, query::Recording& recording)
    : focus_(std::move(focus)),
      recording_(recording),
      threads_(focus_.zoom_like(Subject::Kind::thread)),
      file_(focus_.zoom_like(Subject::Kind::file)),
      function_(focus_.zoom_like(Subject::Kind::function)) {
  if (function_ == nullptr) return;
  const auto& stacks = recording.catalog().stacks;
  stacks_with_function_.resize(stacks.size());
  for (StackId stack(1); stack < stacks.size(); ++stack) {
    stacks_with_function_[stack] =
        stacks_with_function_[stacks[stack].caller] || is_in_function(stacks[stack].label);
  }
}

bool FocusFilter::hides(LocationId location) const {
  if (!focus_.hides_kernel && !focus_.hides_user) return false;
  const auto mode = recording_.catalog().locations[location].mode;
  return (focus_.hides_kernel && mode == PERFHOST_MODE_KERNEL) ||
         (focus_.hides_user && mode == PERFHOST_MODE_USER);
}

bool FocusFilter::accepts_thread(ThreadId id) const {
  if (threads_ == nullptr) return true;
  const auto& thread = recording_.catalog().threads[id];
  return threads_->kind == Subject::Kind::thread
             ? static_cast<std::uint32_t>(thread.tid) == threads_->number
             : thread.name == threads_->name;
}

bool FocusFilter::accepts_stack(LocationId leaf, StackId stack) {
  return function_ == nullptr || stacks_with_function_[stack] || is_in_function(leaf);
}

bool FocusFilter::is_in_function(LocationId location) {
  return remembered(locations_in_function_, location, [&] {
    for (const LocationId level : recording_.names().expand_inlines(location)) {
      if (function_->is_function(recording_, recording_.names().symbol_of(level))) return true;
    }
    return false;
  });
}

bool FocusFilter::accepts_code(LocationId location) {
  if (hides(location)) return false;
  if (file_ == nullptr && focus_.search.empty()) return true;
  const auto symbol = recording_.names().symbol_of(location);
  return remembered(accepted_symbols_, symbol, [&] {
    const auto function = Subject::of_function(recording_, symbol);
    return (file_ == nullptr || function.path == file_->path) &&
           (focus_.search.empty() || matches_search(function.name, focus_.search));
  });
}

}  // namespace perfhost::browsing
