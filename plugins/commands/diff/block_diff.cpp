#include "block_diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "support/code_blocks.hpp"

namespace perfhost::diff {
namespace {

// A block is known by where it ends in its function, which a new build may have moved.
using BlockName = std::tuple<std::string, std::string, std::uint64_t>;

struct NamedBlock {
  CodeBlock block;
  std::string range;
};

struct EventBlocks {
  std::string event;
  std::uint64_t cycles = 0;
  std::map<BlockName, NamedBlock> blocks = {};
};

std::vector<EventBlocks> read_blocks(const Host& host, const Sources& sources, std::size_t file) {
  auto recording = open_recording(host, sources, file);
  BlockSums sums;
  while (const auto samples = recording.read()) sums.add(*samples);
  const auto profile = recording.profile();
  std::vector<EventBlocks> all;
  for (const auto& [event, blocks] : sums.blocks(profile)) {
    auto& own = all.emplace_back(EventBlocks{std::string(profile.event(event).name)});
    for (const auto& block : blocks) {
      own.cycles += block.cycles;
      const BlockName name{profile.file(block.end.file).name, function_name_of(profile, block),
                           block.end.address - profile.symbol(block.end.symbol).start};
      // Of namesakes, the most costly stands for all.
      auto& known = own.blocks[name];
      if (block.cycles > known.block.cycles) known = {block, describe_range(profile, block)};
    }
  }
  if (all.empty())
    throw Error(sources.paths[file] + " has no branches with their cycles: record with -b");
  return all;
}

// NaN for a block that ran once.
double variance_of_mean(const CodeBlock& block) {
  if (block.runs < 2) return NAN;
  double squares = 0;
  for (const auto& [cycles, runs] : block.runs_by_cycles)
    squares += static_cast<double>(runs) * std::pow(cycles - block.mean(), 2);
  return squares / static_cast<double>(block.runs - 1) / static_cast<double>(block.runs);
}

// From its fewest cycles to its most.
std::string histogram_of(const CodeBlock& block) {
  constexpr std::array bars = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr std::size_t most_bins = 8;
  const std::size_t least = block.runs_by_cycles.begin()->first;
  const std::size_t span = block.runs_by_cycles.rbegin()->first - least + 1;
  std::vector<std::uint64_t> bins(std::min(span, most_bins));
  for (const auto& [cycles, runs] : block.runs_by_cycles)
    bins[(cycles - least) * bins.size() / span] += runs;
  const std::uint64_t highest = std::ranges::max(bins);
  std::string text;
  for (const std::uint64_t runs : bins) text += bars.at(runs * (bars.size() - 1) / highest);
  return text;
}

struct BlockPair {
  const BlockName* name;
  const NamedBlock* before;
  const NamedBlock* after;
};

void add_number(ColumnBuilder& column, double value, const std::string& label) {
  column.set_borrowed_label(column.size(), column.keep(std::isnan(value) ? "N/A" : label));
  column.add_real(value);
}

void add_spread(TableBuilder& table, std::span<const BlockPair> rows) {
  auto& errors = table.add_column("error", "stddev", PERFHOST_COLUMN_REAL);
  auto& histograms = table.add_column("histogram", "Hist");
  for (const auto& [name, before, after] : rows) {
    const double error =
        std::sqrt(variance_of_mean(before->block) + variance_of_mean(after->block));
    add_number(errors, error, fmt::format("+-{:.1f}", error));
    histograms.add_text(histogram_of(after->block));
  }
}

TableBuilder table_of_blocks(const EventBlocks& baseline, const EventBlocks& other,
                             bool with_spread) {
  std::vector<BlockPair> rows;
  for (const auto& [name, before] : baseline.blocks) {
    if (const auto after = other.blocks.find(name); after != other.blocks.end())
      rows.push_back({&name, &before, &after->second});
  }
  std::ranges::stable_sort(rows, std::greater{},
                           [](const BlockPair& row) { return row.before->block.cycles; });
  TableBuilder table;
  auto& shares = table.add_column("baseline", "Baseline", PERFHOST_COLUMN_PERCENT, 8);
  auto& ranges = table.add_column("block", "[Program Block Range]");
  auto& changes = table.add_column("cycles_change", "Cycles Diff", PERFHOST_COLUMN_REAL);
  if (with_spread) add_spread(table, rows);
  auto& files = table.add_column("dso", "Shared Object");
  auto& functions = table.add_column("symbol", "Symbol");
  for (const auto& [name, before, after] : rows) {
    shares.add_percent(100 * static_cast<double>(before->block.cycles) /
                       static_cast<double>(baseline.cycles));
    ranges.add_text(before->range);
    const double change = after->block.mean() - before->block.mean();
    add_number(changes, change, fmt::format("{:+.1f}", change));
    files.add_text(std::get<0>(*name));
    functions.add_text(std::get<1>(*name));
  }
  return table;
}

}  // namespace

// A branch's cycles do not depend on the event that was sampled, so any will do for a missing one.
std::vector<TableBuilder> compare_blocks(const Host& host, const Sources& sources,
                                         bool with_spread) {
  const auto baseline = read_blocks(host, sources, 0);
  std::vector<TableBuilder> tables;
  for (std::size_t file = 1; file < sources.paths.size(); ++file) {
    const auto others = read_blocks(host, sources, file);
    for (const auto& before : baseline) {
      const auto namesake = std::ranges::find(others, before.event, &EventBlocks::event);
      auto& table = tables.emplace_back(table_of_blocks(
          before, namesake != others.end() ? *namesake : others.front(), with_spread));
      table.caption = fmt::format("Event '{}' in {}\n\n", before.event, sources.paths[file]);
      table.facts = std::make_unique<TableBuilder>();
      table.facts->add_column("event", "Event").add_text(before.event);
      table.facts->add_column("file", "File").add_text(sources.paths[file]);
    }
  }
  return tables;
}

}  // namespace perfhost::diff
