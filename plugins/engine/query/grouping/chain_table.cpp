#include "engine/query/grouping/chain_table.hpp"

#include <algorithm>
#include <map>

namespace perfhost::grouping {
namespace {

using Shape = ChainStyle::Shape;
using Value = ChainStyle::Value;

ColumnBuilder& add_value_column(TableBuilder& table, Value value) {
  if (value == Value::percent)
    return table.add_column("percent", "Percent", PERFHOST_COLUMN_PERCENT);
  if (value == Value::period) return table.add_column("period", "Period", PERFHOST_COLUMN_UNSIGNED);
  return table.add_column("samples", "Samples", PERFHOST_COLUMN_UNSIGNED);
}

}  // namespace

ChainTable::ChainTable(TableBuilder& owner, const Rows& rows, const ChainStyle& style,
                       std::uint64_t event_period)
    : owner_(owner),
      table_(*(owner.chains = std::make_unique<TableBuilder>())),
      rows_(rows),
      style_(style),
      event_period_(event_period),
      functions_(table_.add_column("symbol", "Symbol")),
      values_(add_value_column(table_, style.value)) {
  if (style.shape == Shape::flat) owner.chain_layout = PERFHOST_CHAINS_FLAT;
  if (style.shape == Shape::folded) owner.chain_layout = PERFHOST_CHAINS_FOLDED;
  owner.chain_offsets = {0};
}

bool ChainTable::is_shown(std::uint64_t period, std::uint64_t whole) const {
  return period >= static_cast<std::uint64_t>(static_cast<double>(whole) * style_.threshold / 100);
}

void ChainTable::add_row(std::uint32_t row) {
  const Weight weight = row != no_id ? rows_.all()[row].total : Weight{};
  if (weight.samples != 0 &&
      (style_.shape == Shape::fractal || is_shown(weight.period, event_period_))) {
    const auto& chains = rows_.chains_of(row);
    if (owner_.chain_layout == PERFHOST_CHAINS_GRAPH) {
      add_tree(chains, weight);
    } else {
      add_whole_chains(chains);
    }
  }
  owner_.chain_offsets.push_back(static_cast<std::uint32_t>(functions_.size()));
}

// The heaviest first.
std::vector<ChainTable::Branch> ChainTable::split(std::span<const Chains> chains) {
  auto branches = rows_.paths().split(chains);
  std::ranges::sort(branches, [](const Branch& a, const Branch& b) {
    return std::tie(b.weight.period, a.name) < std::tie(a.weight.period, b.name);
  });
  return branches;
}

void ChainTable::add_tree(std::span<const Chains> chains, const Weight& row_weight) {
  struct Pending {
    Branch branch;  // With name no_id, it stands for all that the threshold hid.
    Parent parent;
    std::uint64_t whole;
  };
  std::vector<Pending> pending;
  const auto push_branches = [&](std::span<const Chains> below, const Parent& parent) {
    auto branches = split(below);
    Weight all;
    for (const auto& branch : branches) all += branch.weight;
    const bool is_relative = style_.shape == Shape::fractal;
    if (parent.is_trunk) all = parent.weight;
    const std::uint64_t whole = is_relative ? all.period : event_period_;
    std::erase_if(branches,
                  [&](const Branch& each) { return !is_shown(each.weight.period, whole); });
    if (style_.most_branches != 0 && branches.size() > style_.most_branches) {
      branches.resize(style_.most_branches);
    }
    Weight shown;
    for (const auto& branch : branches) shown += branch.weight;
    if (is_relative && !branches.empty() && shown.period != all.period) {
      branches.push_back({no_id, {all.period - shown.period, all.samples - shown.samples}});
    }
    std::for_each(branches.rbegin(), branches.rend(),
                  [&](Branch& branch) { pending.push_back({std::move(branch), parent, whole}); });
  };

  push_branches(chains, {PERFHOST_NO_ROW, row_weight, true});
  while (!pending.empty()) {
    const auto [branch, parent, whole] = std::move(pending.back());
    pending.pop_back();
    const std::uint32_t frame = add_frame(branch.name, parent, branch.weight, whole);
    push_branches(branch.chains,
                  {frame, branch.weight, parent.is_trunk && table_.continues_parent.back() != 0});
  }
}

void ChainTable::add_whole_chains(std::span<const Chains> chains) {
  const auto& paths = rows_.paths();
  std::map<std::vector<FrameName>, Weight> weights;
  for (const auto& [first, end, depth] : chains) {
    for (std::uint32_t path = first; path != end; ++path) {
      std::vector<FrameName> names;
      for (const auto frame : paths.frames(path).subspan(depth)) names.push_back(paths.name(frame));
      weights[std::move(names)] += paths.weight({path, path + 1, depth});
    }
  }
  std::vector<std::pair<std::span<const FrameName>, Weight>> distinct(weights.begin(),
                                                                      weights.end());
  std::ranges::stable_sort(distinct, std::greater{},
                           [](const auto& chain) { return chain.second.period; });
  if (style_.most_branches != 0 && distinct.size() > style_.most_branches) {
    distinct.resize(style_.most_branches);
  }
  for (const auto& [names, weight] : distinct) {
    if (!is_shown(weight.period, event_period_)) break;
    Parent parent{PERFHOST_NO_ROW};
    for (const auto name : names) {
      parent = {add_frame(name, parent, weight, event_period_), weight};
    }
  }
}

std::uint32_t ChainTable::add_frame(FrameName name, const Parent& parent, const Weight& weight,
                                    std::uint64_t whole) {
  names_.push_back(name);
  functions_.add_borrowed_text(name == no_id ? "[...]" : text_of(name));
  if (style_.value == Value::percent) {
    values_.add_percent(percent_of(weight.period, whole));
  } else {
    values_.add_integer(
        rows_.rounded(style_.value == Value::period ? weight.period : weight.samples));
  }
  table_.parents.push_back(parent.frame);
  table_.continues_parent.push_back(weight.samples == parent.weight.samples ? 1 : 0);
  return static_cast<std::uint32_t>(table_.parents.size() - 1);
}

std::string_view ChainTable::text_of(FrameName name) {
  auto& label = labels_[name];
  if (label.empty()) label = functions_.keep(rows_.frame_names().describe(name));
  return label;
}

}  // namespace perfhost::grouping
