#include "engine/query/browsing/folding.hpp"

#include <algorithm>

namespace perfhost::browsing {

void Folding::show(std::unique_ptr<Sheet> sheet) {
  sheet_ = std::move(sheet);
  lay_out_around(no_id);
}

std::optional<std::size_t> Folding::find(std::uint64_t id) const {
  const auto found = std::ranges::find(lines_, id, &Line::id);
  if (found == lines_.end()) return std::nullopt;
  return found - lines_.begin();
}

void Folding::add_lines(const std::vector<std::uint32_t>& nodes, std::uint32_t depth) {
  for (const std::uint32_t node : nodes) {
    lines_.push_back({node, depth, sheet_->node(node).id});
    if (is_open(lines_.back())) add_lines(sheet_->children_of(node), depth + 1);
  }
}

// Gives the line of the node, or of the nearest above it that has one.
std::size_t Folding::lay_out_around(std::uint32_t node) {
  lines_.clear();
  add_lines(sheet_->roots(), 0);
  for (; node != no_id; node = sheet_->node(node).parent) {
    if (const auto line = find(sheet_->node(node).id)) return *line;
  }
  return 0;
}

// A line with nothing under it folds with its parent.
std::uint32_t Folding::foldable_at(std::size_t line) const {
  const auto& node = sheet_->node(lines_[line].node);
  return node.can_open() || node.parent == no_id ? lines_[line].node : node.parent;
}

void Folding::set_deeply(std::uint32_t node, bool is_opened, bool skips_small) {
  const auto& found = sheet_->node(node);
  if (!found.can_open() || (skips_small && !sheet_->is_above_threshold(node))) return;
  if (is_opened) {
    open_.insert(found.id);
  } else {
    open_.erase(found.id);
  }
  for (const std::uint32_t child : is_opened ? sheet_->children_of(node) : found.children)
    set_deeply(child, is_opened, skips_small);
}

std::size_t Folding::toggle(std::size_t line) {
  const std::uint32_t node = foldable_at(line);
  const auto& found = sheet_->node(node);
  if (open_.erase(found.id) == 0 && found.can_open()) open_.insert(found.id);
  return lay_out_around(node);
}

std::size_t Folding::toggle_deeply(std::size_t line) {
  const std::uint32_t node = foldable_at(line);
  set_deeply(node, !open_.contains(sheet_->node(node).id));
  return lay_out_around(node);
}

std::size_t Folding::close_row(std::size_t line) {
  const std::uint32_t row = sheet_->node(foldable_at(line)).row;
  set_deeply(row, false);
  return lay_out_around(row);
}

std::size_t Folding::open_all(std::size_t line) {
  for (const std::uint32_t root : sheet_->roots()) set_deeply(root, true, true);
  return lay_out_around(lines_[line].node);
}

std::size_t Folding::close_all(std::size_t line) {
  open_.clear();
  return lay_out_around(lines_[line].node);
}

}  // namespace perfhost::browsing
