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

std::uint64_t ChainTable::least_shown(std::uint64_t whole) const {
  return static_cast<std::uint64_t>(static_cast<double>(whole) * style_.threshold / 100);
}

void ChainTable::add_rows(std::span<const std::uint32_t> rows, Executor& executor) {
  std::vector<std::size_t> shown;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const Weight weight = rows[index] != no_id ? rows_.all()[rows[index]].total : Weight{};
    if (weight.samples != 0 &&
        (style_.shape == Shape::fractal || weight.period >= least_shown(event_period_)))
      shown.push_back(index);
  }
  std::vector<Frames> frames(shown.size());
  PerThread<Paths::Splitter> splitters(executor);
  executor.for_each_index(shown.size(), [&](std::size_t index) {
    const std::uint32_t row = rows[shown[index]];
    frames[index] = owner_.chain_layout == PERFHOST_CHAINS_GRAPH
                        ? tree_of(row, splitters.own(rows_.paths()))
                        : whole_chains_of(row);
  });
  for (std::size_t index = 0, next = 0; index < rows.size(); ++index) {
    if (next < shown.size() && shown[next] == index) add_frames(std::exchange(frames[next++], {}));
    owner_.chain_offsets.push_back(static_cast<std::uint32_t>(functions_.size()));
  }
}

ChainTable::Frames ChainTable::tree_of(std::uint32_t row, Paths::Splitter& splitter) const {
  struct Pending {
    Branch branch;  // With name no_id, it stands for all that the threshold hid.
    Parent parent;
    std::uint64_t whole;
  };
  std::vector<Pending> pending;
  const auto push_branches = [&](std::span<const Chains> below, const Parent& parent) {
    const bool is_relative = style_.shape == Shape::fractal;
    const auto whole_of = [&](const Weight& all) {
      return !is_relative ? event_period_ : parent.is_trunk ? parent.weight.period : all.period;
    };
    auto [all, branches] =
        splitter.split(below, [&](const Weight& sum) { return least_shown(whole_of(sum)); });
    if (parent.is_trunk) all = parent.weight;
    std::ranges::sort(branches, [](const Branch& a, const Branch& b) {
      return std::tie(b.weight.period, a.name) < std::tie(a.weight.period, b.name);
    });
    if (style_.most_branches != 0 && branches.size() > style_.most_branches)
      branches.resize(style_.most_branches);
    Weight shown;
    for (const auto& branch : branches) shown += branch.weight;
    if (is_relative && !branches.empty() && shown.period != all.period) {
      branches.push_back({no_id, {all.period - shown.period, all.samples - shown.samples}});
    }
    for (auto& branch : std::views::reverse(branches))
      pending.push_back({std::move(branch), parent, whole_of(all)});
  };
  Frames frames;
  push_branches(rows_.chains_of(row), {PERFHOST_NO_ROW, rows_.all()[row].total, true});
  while (!pending.empty()) {
    const auto [branch, parent, whole] = std::move(pending.back());
    pending.pop_back();
    const bool continues = branch.weight.samples == parent.weight.samples;
    frames.push_back({branch.name, parent.frame, branch.weight, whole, continues});
    push_branches(branch.chains, {static_cast<std::uint32_t>(frames.size() - 1), branch.weight,
                                  parent.is_trunk && continues});
  }
  return frames;
}

ChainTable::Frames ChainTable::whole_chains_of(std::uint32_t row) const {
  const auto& paths = rows_.paths();
  std::map<std::vector<FrameName>, Weight> weights;
  for (const auto& [first, end, depth] : rows_.chains_of(row)) {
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
  if (style_.most_branches != 0 && distinct.size() > style_.most_branches)
    distinct.resize(style_.most_branches);
  Frames frames;
  for (const auto& [names, weight] : distinct) {
    if (weight.period < least_shown(event_period_)) break;
    for (std::uint32_t parent = PERFHOST_NO_ROW; const auto name : names) {
      frames.push_back({name, parent, weight, event_period_, parent != PERFHOST_NO_ROW});
      parent = static_cast<std::uint32_t>(frames.size() - 1);
    }
  }
  return frames;
}

void ChainTable::add_frames(const Frames& frames) {
  const auto first = static_cast<std::uint32_t>(names_.size());
  for (const auto& [name, parent, weight, whole, continues_parent] : frames) {
    names_.push_back(name);
    functions_.add_borrowed_text(name == no_id ? "[...]" : text_of(name));
    if (style_.value == Value::percent) {
      values_.add_percent(percent_of(weight.period, whole));
    } else {
      values_.add_integer(
          rows_.rounded(style_.value == Value::period ? weight.period : weight.samples));
    }
    table_.parents.push_back(parent != PERFHOST_NO_ROW ? first + parent : parent);
    table_.continues_parent.push_back(continues_parent ? 1 : 0);
  }
}

std::string_view ChainTable::text_of(FrameName name) {
  auto& label = labels_[name];
  if (label.empty()) label = functions_.keep(rows_.frame_names().describe(name));
  return label;
}

}  // namespace perfhost::grouping
