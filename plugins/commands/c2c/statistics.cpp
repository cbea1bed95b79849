#include "statistics.hpp"

#include <fmt/format.h>

#include "support/row_table.hpp"

namespace perfhost::c2c {
namespace {

using enum Counter;

constexpr auto all_names = std::to_array<CounterName>({
    {records, "samples"},
    {loads, "loads"},
    {stores, "stores"},
    {local_hitm, "local_hitm"},
    {remote_hitm, "remote_hitm"},
    {local_peer, "local_peer"},
    {remote_peer, "remote_peer"},
    {fill_buffer_hits, "fill_buffer_hits"},
    {l1_hits, "l1_hits"},
    {l2_hits, "l2_hits"},
    {llc_hits, "llc_hits"},
    {remote_hits, "remote_hits"},
    {local_dram, "local_dram"},
    {remote_dram, "remote_dram"},
    {load_misses, "load_misses"},
    {store_l1_hits, "store_l1_hits"},
    {store_l1_misses, "store_l1_misses"},
    {stores_without_level, "stores_without_level"},
    {locked, "locked"},
    {blocked_by_data, "blocked_by_data"},
    {blocked_by_address, "blocked_by_address"},
});

constexpr Outcome last_level_hits = bit(llc_hits) | bit(local_hitm);
constexpr Outcome last_level_misses =
    bit(local_dram) | bit(remote_dram) | bit(remote_hits) | bit(remote_hitm);

struct Figure {
  const char* label;
  Outcome counters;
  Outcome whole = 0;  // Unless it is 0, the figure is a share of these.
};

constexpr auto of_recording = std::to_array<Figure>({
    {"Total records", bit(records)},
    {"Locked Load/Store Operations", bit(locked)},
    {"Load Operations", bit(loads)},
    {"Loads - uncacheable", bit(loads_uncached)},
    {"Loads - IO", bit(loads_io)},
    {"Loads - Miss", bit(load_misses)},
    {"Loads - no mapping", bit(loads_without_address)},
    {"Load Fill Buffer Hit", bit(fill_buffer_hits)},
    {"Load L1D hit", bit(l1_hits)},
    {"Load L2D hit", bit(l2_hits)},
    {"Load LLC hit", last_level_hits},
    {"Load Local HITM", bit(local_hitm)},
    {"Load Remote HITM", bit(remote_hitm)},
    {"Load Remote HIT", bit(remote_hits)},
    {"Load Local DRAM", bit(local_dram)},
    {"Load Remote DRAM", bit(remote_dram)},
    {"Load MESI State Exclusive", bit(dram_exclusive)},
    {"Load MESI State Shared", bit(dram_shared)},
    {"Load LLC Misses", last_level_misses},
    {"Load access blocked by data", bit(blocked_by_data)},
    {"Load access blocked by address", bit(blocked_by_address)},
    {"Load HIT Local Peer", bit(local_peer)},
    {"Load HIT Remote Peer", bit(remote_peer)},
    {"LLC Misses to Local DRAM", bit(local_dram), last_level_misses},
    {"LLC Misses to Remote DRAM", bit(remote_dram), last_level_misses},
    {"LLC Misses to Remote cache (HIT)", bit(remote_hits), last_level_misses},
    {"LLC Misses to Remote cache (HITM)", bit(remote_hitm), last_level_misses},
    {"Store Operations", bit(stores)},
    {"Store - uncacheable", bit(stores_uncached)},
    {"Store - no mapping", bit(stores_without_address)},
    {"Store L1D Hit", bit(store_l1_hits)},
    {"Store L1D Miss", bit(store_l1_misses)},
    {"Store No available memory level", bit(stores_without_level)},
    {"Unable to parse data source", bit(unparsed)},
});

constexpr auto of_lines = std::to_array<Figure>({
    {"Load HITs on shared lines", bit(loads)},
    {"Fill Buffer Hits on shared lines", bit(fill_buffer_hits)},
    {"L1D hits on shared lines", bit(l1_hits)},
    {"L2D hits on shared lines", bit(l2_hits)},
    {"LLC hits on shared lines", last_level_hits},
    {"Load hits on peer cache or nodes", any_peer},
    {"Locked Access on shared lines", bit(locked)},
    {"Blocked Access on shared lines", bit(blocked_by_data) | bit(blocked_by_address)},
    {"Store HITs on shared lines", bit(stores)},
    {"Store L1D hits on shared lines", bit(store_l1_hits)},
    {"Store No available memory level", bit(stores_without_level)},
    {"Total Merged records", any_hitm | bit(stores)},
});

struct Scope {
  const char* name;
  Counts counts;
  std::uint64_t lines = 0;
};

Scope shared_scope(std::span<const Group> lines) {
  Scope scope{"shared lines"};
  for (const auto& line : lines) {
    if (line.counts.sum(any_hitm | any_peer) == 0) continue;
    scope.counts.add(line.counts);
    ++scope.lines;
  }
  return scope;
}

std::string banner(std::string_view title) {
  return fmt::format("{0:=<49}\n{1:>{2}}\n{0:=<49}\n", "", title, (49 + title.size()) / 2);
}

std::string figure_line(std::string_view label, const auto& value) {
  return fmt::format("  {:34}: {:>10}\n", label, value);
}

std::string figure_lines(std::span<const Figure> figures, const Counts& counts) {
  std::string text;
  for (const auto& [label, counters, whole] : figures) {
    const std::uint64_t count = counts.sum(counters);
    text += whole == 0 ? figure_line(label, count)
                       : figure_line(label, fmt::format("{:10.1f}%",
                                                        share_of(count, counts.sum(whole)).value));
  }
  return text + "\n";
}

}  // namespace

std::span<const CounterName> counter_names() { return all_names; }

std::string statistics_text(const Counts& totals, std::span<const Group> lines) {
  const auto shared = shared_scope(lines);
  return banner("Trace Event Information") + figure_lines(of_recording, totals) +
         banner("Global Shared Cache Line Event Information") +
         figure_line("Total Shared Cache Lines", shared.lines) +
         figure_lines(of_lines, shared.counts);
}

TableBuilder statistics_table(const Counts& totals, std::span<const Group> lines) {
  const std::array scopes{Scope{"all", totals}, shared_scope(lines)};
  RowTable<Scope> table("totals", scopes);
  table.column("scope", "Scope", &Scope::name);
  for (const auto& each : all_names)
    table.column(each.name, each.name,
                 [&](const Scope& scope) { return scope.counts[each.counter]; });
  return table;
}

}  // namespace perfhost::c2c
