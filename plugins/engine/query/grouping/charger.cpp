#include "engine/query/grouping/charger.hpp"

#include <algorithm>
#include <utility>

namespace perfhost::grouping {

inline std::uint32_t Charger::row_for(std::uint32_t event, TupleId context, TupleId place) {
  const std::uint32_t row = index_.find_or_add(rows_, event, context, place);
  if (row == states_.size()) states_.emplace_back();
  return row;
}

inline void Charger::charge_row(std::uint32_t row, std::uint32_t path, const Weight& weight,
                                std::uint32_t depth) {
  auto& state = states_[row];
  // A function that recurses is on the stack many times, but costs the sample once.
  if (std::exchange(state.last_path, path) == path) return;
  rows_[row].total += weight;
  if (settings_.paths == nullptr || depth == frames_.size()) return;
  rows_[row].longest_chain =
      std::max(rows_[row].longest_chain, static_cast<std::uint32_t>(frames_.size()) - depth);
  const bool same_frame = std::exchange(state.last_frame, frames_[depth]) == frames_[depth];
  if (auto* last = same_frame ? &links_[state.last_link].chains : nullptr;
      last != nullptr && last->end == path && last->depth == depth) {
    ++last->end;
  } else {
    links_.push_back({{path, path + 1, depth}, std::exchange(state.last_link, links_.size())});
  }
}

void Charger::charge_path(const StackSum& entry, std::uint32_t path) {
  frames_.clear();
  for (auto frame = entry.stack; frame != CallTree::root; frame = shown_.tree[frame].caller)
    frames_.push_back(frame);
  if (settings_.callers_first) std::ranges::reverse(frames_);
  if (settings_.paths != nullptr) settings_.paths->fill(path, frames_);

  const std::uint32_t event = entry.event & event_mask;
  const std::uint32_t own_row = row_for(event, entry.context, entry.location);
  bool is_charged = (entry.event & (rejected_mark | rejected_code_mark)) == 0;
  (is_charged ? rows_[own_row].self : rows_[own_row].rejected) += entry.weight;
  if (settings_.by_mode)
    modes_.push_back({own_row, !is_charged, entry.event >> mode_mark_shift, entry.weight.period});
  if (is_charged) charge_row(own_row, path, entry.weight, 0);

  const bool charges_callers = settings_.children && (entry.event & rejected_mark) == 0;
  for (std::uint32_t depth = 0; charges_callers && depth < frames_.size(); ++depth) {
    const auto& label = shown_.labels[shown_.tree[frames_[depth]].label];
    if (!label.is_accepted) continue;
    charge_row(row_for(event, entry.context, label.place), path, entry.weight, depth);
    is_charged = true;
  }
  if (!is_charged) return;
  if (charged_.empty() || charged_.back().first != event) charged_.emplace_back(event, Weight());
  charged_.back().second += entry.weight;
}

void Charger::charge(std::span<const StackSum> entries, std::uint32_t first_path) {
  rows_.clear();
  states_.clear();
  index_.restart();
  links_.clear();
  charged_.clear();
  modes_.clear();
  constexpr std::size_t ahead = 8;
  for (std::uint32_t index = 0; index < entries.size(); ++index) {
    if (index + 2 * ahead < entries.size()) {
      __builtin_prefetch(&shown_.tree[entries[index + 2 * ahead].stack]);
      if (const auto soon = entries[index + ahead].stack; soon != CallTree::root)
        __builtin_prefetch(&shown_.labels[shown_.tree[soon].label]);
    }
    charge_path(entries[index], first_path + index);
  }
}

}  // namespace perfhost::grouping
