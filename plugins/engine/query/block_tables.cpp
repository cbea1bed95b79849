#include "engine/query/block_tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/code_blocks.hpp"

namespace perfhost::query {
namespace {

std::string abbreviated_cycles(double cycles) {
  if (cycles >= 1e6) return fmt::format("{:.1f}M", cycles / 1e6);
  return cycles >= 1e3 ? fmt::format("{:.1f}K", cycles / 1e3) : fmt::format("{:.0f}", cycles);
}

struct BlockTotals {
  std::uint64_t runs = 0;
  std::uint64_t cycles = 0;
  double means = 0;

  double share_of(const CodeBlock& block) const {
    return 100 * static_cast<double>(block.cycles) / static_cast<double>(cycles);
  }
};

TableBuilder block_table(const Profile& profile, std::span<const CodeBlock> blocks,
                         const BlockTotals& all) {
  TableBuilder table;
  auto& shares = table.add_column("cycles_percent", "Sampled Cycles%", PERFHOST_COLUMN_PERCENT);
  auto& sums = table.add_column("cycles", "Sampled Cycles", PERFHOST_COLUMN_UNSIGNED);
  auto& mean_shares = table.add_column("mean_percent", "Avg Cycles%", PERFHOST_COLUMN_PERCENT);
  auto& means = table.add_column("mean_cycles", "Avg Cycles", PERFHOST_COLUMN_REAL);
  auto& ranges = table.add_column("block", "[Program Block Range]");
  auto& files = table.add_column("dso", "Shared Object");
  auto& functions = table.add_column("symbol", "Symbol");
  for (const auto& block : blocks) {
    shares.add_percent(all.share_of(block));
    sums.set_borrowed_label(sums.size(),
                            sums.keep(abbreviated_cycles(static_cast<double>(block.cycles))));
    sums.add_integer(block.cycles);
    mean_shares.add_percent(100 * block.mean() / all.means);
    means.set_borrowed_label(means.size(), means.keep(abbreviated_cycles(block.mean())));
    means.add_real(block.mean());
    ranges.add_text(describe_range(profile, block));
    files.add_text(profile.file(block.end.file).name);
    functions.add_text(function_name_of(profile, block));
  }
  return table;
}

void describe_blocks(TableBuilder& table, const std::string& event, const BlockTotals& all) {
  table.caption =
      fmt::format("Timed branches: {} of event '{}'\nCycles: {}\n\n", all.runs, event, all.cycles);
  auto& facts = *(table.facts = std::make_unique<TableBuilder>());
  facts.add_column("event", "Event").add_text(event);
  facts.add_column("branches", "Branches", PERFHOST_COLUMN_UNSIGNED).add_integer(all.runs);
  facts.add_column("total_cycles", "Cycles", PERFHOST_COLUMN_UNSIGNED).add_integer(all.cycles);
}

}  // namespace

std::vector<TableBuilder> make_block_tables(Recording& recording,
                                            const grouping::ReportStyle& style) {
  if (!recording.has_branches()) throw Error("the recording has no branches: record with -b");
  recording.ask_for_details();
  recording.leave_out_rejected();
  recording.leave_out_stacks();
  BlockSums sums;
  while (const auto* batch = recording.next()) {
    const auto columns = batch->view();
    sums.add(Samples(&columns));
  }
  const Profile profile(recording.profile());
  std::vector<TableBuilder> tables;
  for (auto& [event, blocks] : sums.blocks(profile)) {
    BlockTotals all;
    for (const auto& block : blocks)
      all = {all.runs + block.runs, all.cycles + block.cycles, all.means + block.mean()};
    std::erase_if(blocks, [&](const CodeBlock& block) {
      return all.share_of(block) < style.least_percent ||
             profile.symbol(block.end.symbol).name.find(style.symbol_part) == std::string::npos;
    });
    std::ranges::stable_sort(blocks, std::greater{}, &CodeBlock::cycles);
    describe_blocks(tables.emplace_back(block_table(profile, blocks, all)),
                    recording.events()[event].name, all);
  }
  if (tables.empty() && recording.samples_given() != 0)
    throw Error("the recording's branches have no cycles: its CPU does not time them");
  return tables;
}

}  // namespace perfhost::query
