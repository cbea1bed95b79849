#include "engine/query/grouping/outline.hpp"

#include <algorithm>
#include <array>

#include "engine/base/parallel_sort.hpp"

namespace perfhost::grouping {
namespace {

constexpr std::size_t period_slot = 0;
constexpr std::size_t samples_slot = 1;
constexpr std::size_t children_slot = 2;
constexpr std::size_t first_mode_slot = 3;

std::size_t slot_of(Measure measure) {
  switch (measure) {
    case Measure::children:
    case Measure::children_period:
      return children_slot;
    case Measure::samples:
      return samples_slot;
    case Measure::kernel:
      return first_mode_slot + PERFHOST_MODE_KERNEL;
    case Measure::user:
      return first_mode_slot + PERFHOST_MODE_USER;
    case Measure::guest_kernel:
      return first_mode_slot + PERFHOST_MODE_GUEST_KERNEL;
    case Measure::guest_user:
      return first_mode_slot + PERFHOST_MODE_GUEST_USER;
    default:
      return period_slot;
  }
}

}  // namespace

Outline::Outline(const Rows& rows, std::span<const std::uint32_t> events, KeySet& keys,
                 const Layout& layout, Executor& executor)
    : layout_(layout),
      executor_(executor),
      members_(events.size()),
      slots_(first_mode_slot + (layout.has_modes() ? std::tuple_size_v<PeriodByMode> : 0)),
      last_level_(layout.levels.empty() ? 1 : layout.levels.back()),
      wholes_(members_) {
  values_ = add_last_level(rows, events);
  for (const auto& key : layout.keys)
    cells_.emplace_back(keys, keys.index_of(key), values_, executor);
  if (last_level_ > 1) add_upper_levels();
  for (const std::uint32_t event : events) charged_.push_back(rows.charged(event));
}

std::uint64_t Outline::figure(std::uint32_t line, std::size_t member, Measure measure) const {
  return figures_[first_slot(line, member) + slot_of(measure)];
}

std::uint32_t Outline::add_line(const Line& line) {
  lines_.push_back(line);
  figures_.resize(lines_.size() * members_ * slots_);
  return static_cast<std::uint32_t>(lines_.size() - 1);
}

std::vector<KeyValues> Outline::add_last_level(const Rows& rows,
                                               std::span<const std::uint32_t> events) {
  const auto fill = [&](std::uint64_t* slots, std::uint32_t index, bool rejected) {
    const auto& row = rows.all()[index];
    slots[period_slot] = (rejected ? row.rejected : row.self).period;
    slots[samples_slot] = (rejected ? row.rejected : row.self).samples;
    slots[children_slot] = (rejected ? row.rejected : row.total).period;
    if (slots_ > first_mode_slot)
      std::ranges::copy(rows.modes_of(index, rejected), slots + first_mode_slot);
  };
  std::vector<KeyValues> values;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> ids;
  std::vector<std::pair<std::uint32_t, std::size_t>> own_rows;  // With their members.
  for (std::size_t member = 0; member < members_; ++member) {
    for (const std::uint32_t index : rows.of_event(events[member]))
      own_rows.emplace_back(index, member);
  }
  if (members_ > 1) std::ranges::sort(own_rows);
  lines_.reserve(own_rows.size());
  values.reserve(own_rows.size());
  if (members_ == 1) figures_.reserve(own_rows.size() * slots_);
  for (const auto& [index, member] : own_rows) {
    const auto& row = rows.all()[index];
    (wholes_[member] += row.self) += row.rejected;
    if (row.total.samples == 0 && last_level_ == 1) continue;
    const auto next = static_cast<std::uint32_t>(lines_.size());
    const std::uint32_t id =
        members_ == 1 ? next : ids.try_emplace(pack(row.context, row.place), next).first->second;
    if (id == next) {
      add_line({.example = id, .level = last_level_});
      values.push_back({row.context, row.place});
    }
    auto& line = lines_[id];
    line.is_accepted = line.is_accepted || row.total.samples != 0;
    if (member == 0) {
      line.chain_row = index;
      line.longest_chain = row.longest_chain;
    }
    fill(&figures_[first_slot(id, member)], index, false);
    if (last_level_ == 1) continue;
    rejected_.resize(figures_.size());
    fill(&rejected_[first_slot(id, member)], index, true);
  }
  return values;
}

// A line above the last level keeps its whole share, whatever the filters hide below it.
void Outline::add_upper_levels() {
  Tuples prefixes;
  boost::unordered_flat_map<TupleId, std::uint32_t> ids;
  for (std::uint32_t leaf = 0, count = static_cast<std::uint32_t>(lines_.size()); leaf < count;
       ++leaf) {
    TupleId prefix = Tuples::empty;
    std::uint32_t parent = no_id;
    for (std::size_t key = 0; layout_.levels[key] < last_level_; ++key) {
      prefix = prefixes.extend(prefix, cells_[key].rank_of(leaf));
      if (layout_.levels[key + 1] == layout_.levels[key]) continue;
      const auto [entry, is_new] = ids.try_emplace(prefix);
      if (is_new) entry->second = add_line({leaf, layout_.levels[key], parent});
      parent = entry->second;
      lines_[parent].is_accepted = lines_[parent].is_accepted || lines_[leaf].is_accepted;
      for (std::size_t slot = 0; slot < members_ * slots_; ++slot) {
        figures_[first_slot(parent) + slot] +=
            figures_[first_slot(leaf) + slot] + rejected_[first_slot(leaf) + slot];
      }
    }
    lines_[leaf].parent = parent;
  }
}

Weight Outline::whole(std::size_t member, bool relative) const {
  if (!relative) return wholes_[member];
  if (last_level_ == 1) return charged_[member];
  Weight sum;
  for (std::uint32_t id = 0; id < lines_.size(); ++id) {
    if (lines_[id].level == 1 && lines_[id].is_accepted)
      sum += {figure(id, member, Measure::period), figure(id, member, Measure::samples)};
  }
  return sum;
}

// Lines of one level are in the order of these words.
void Outline::spell_order(std::uint32_t line, std::vector<std::uint64_t>& words) const {
  words.clear();
  bool has_room = false;  // For a second small number in the last word.
  const auto add_small = [&](std::uint32_t number) {
    has_room = !has_room;
    has_room ? words.push_back(pack(number, 0)) : void(words.back() |= number);
  };
  for (const auto& field : layout_.order) {
    if (const auto* measure = std::get_if<Measure>(&field)) {
      if (const std::size_t leader = layout_.leading_member; leader != 0 && leader < members_)
        words.push_back(~figure(line, leader, *measure));
      for (std::size_t member = 0; member < members_; ++member)
        words.push_back(~figure(line, member, *measure));
      has_room = false;
      if (*measure == Measure::children) add_small(~lines_[line].longest_chain);
    } else if (const std::size_t key = std::get<std::size_t>(field);
               layout_.levels.empty() || layout_.levels[key] <= lines_[line].level) {
      add_small(cells_[key].rank_of(lines_[line].example));
    }
  }
}

void Outline::sort(std::vector<std::uint32_t>& lines) const {
  struct Entry {
    std::array<std::uint64_t, 5> start;  // Enough for the usual order.
    std::uint32_t line;
  };
  std::vector<Entry> entries(lines.size());
  executor_.for_each_range(lines.size(), 1 << 13, [&](std::size_t index, std::size_t end) {
    for (std::vector<std::uint64_t> words; index < end; ++index) {
      spell_order(entries[index].line = lines[index], words);
      std::copy_n(words.begin(), std::min(words.size(), entries[index].start.size()),
                  entries[index].start.begin());
    }
  });
  sort_in_parallel(executor_, entries, [this](const Entry& a, const Entry& b) {
    if (const auto order = a.start <=> b.start; std::is_neq(order)) return std::is_lt(order);
    thread_local std::array<std::vector<std::uint64_t>, 2> words;
    spell_order(a.line, words[0]);
    spell_order(b.line, words[1]);
    return words[0] < words[1];
  });
  std::ranges::transform(entries, lines.begin(), &Entry::line);
}

std::vector<std::uint32_t> Outline::in_order(
    const std::function<bool(std::uint32_t)>& is_shown) const {
  boost::unordered_flat_map<std::uint32_t, std::vector<std::uint32_t>> children;
  for (std::uint32_t id = 0; id < lines_.size(); ++id) {
    if (lines_[id].is_accepted && is_shown(id)) children[lines_[id].parent].push_back(id);
  }
  std::vector<std::uint32_t> order;
  const auto add_children = [&](const auto& self, std::uint32_t parent) -> void {
    const auto found = children.find(parent);
    if (found == children.end()) return;
    sort(found->second);
    for (const std::uint32_t id : found->second) {
      order.push_back(id);
      if (lines_[id].level < last_level_) self(self, id);
    }
  };
  add_children(add_children, no_id);
  return order;
}

}  // namespace perfhost::grouping
