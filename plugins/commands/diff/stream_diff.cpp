#include "stream_diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <perfhost/sort_key.hpp>
#include <ranges>

#include "support/code_blocks.hpp"

namespace perfhost::diff {
namespace {

constexpr std::size_t streams_of_each_file = 5;

// The two ends of each branch, the oldest first. They are locations, or numbers of their texts.
using Stream = std::vector<std::uint32_t>;

struct StreamSum {
  std::uint64_t samples = 0;
  std::vector<std::uint64_t> cycles;  // By branch.

  void add(const StreamSum& more) {
    samples += more.samples;
    cycles.resize(more.cycles.size());
    std::ranges::transform(cycles, more.cycles, cycles.begin(), std::plus());
  }
  double mean_cycles(std::size_t branch) const {
    if (samples == 0 || cycles[branch] == 0) return NAN;
    return static_cast<double>(cycles[branch]) / static_cast<double>(samples);
  }
};

struct StreamSums {
  std::map<Stream, StreamSum> all;
  std::uint64_t samples = 0;

  double share_of(const StreamSum& sum) const {
    return 100 * static_cast<double>(sum.samples) / static_cast<double>(samples);
  }
};

StreamSums sum_streams(Recording& recording) {
  StreamSums sums;
  while (const auto samples = recording.read()) {
    for (const auto& sample : *samples) {
      Stream stream;
      StreamSum own{1};
      for (const auto& branch : std::views::reverse(sample.branches)) {
        if (branch.from_ip == 0 && branch.to_ip == 0) continue;  // A slot that was not filled yet.
        stream.insert(stream.end(), {branch.from, branch.to});
        own.cycles.push_back(cycles_of(branch));
      }
      if (stream.empty()) continue;
      sums.all[std::move(stream)].add(own);
      ++sums.samples;
    }
  }
  return sums;
}

// Streams match by what their places show, since addresses change between runs.
StreamSums read_streams(const Host& host, const Sources& sources, std::size_t file,
                        StringValues& texts) {
  auto recording = open_recording(host, sources, file);
  const auto recorded = sum_streams(recording);
  if (recorded.samples == 0) throw Error(sources.paths[file] + " has no branches: record with -b");
  const auto profile = recording.profile();
  std::unordered_map<std::uint32_t, std::uint32_t> numbers;  // By location.
  StreamSums named{.samples = recorded.samples};
  for (const auto& [locations, sum] : recorded.all) {
    auto stream = locations;
    for (auto& place : stream) {
      const auto [entry, is_new] = numbers.try_emplace(place);
      if (is_new) {
        entry->second = static_cast<std::uint32_t>(
            texts.value(describe_place(profile, profile.location(place))));
      }
      place = entry->second;
    }
    named.all[std::move(stream)].add(sum);
  }
  return named;
}

void add_commonest(const StreamSums& sums, std::vector<Stream>& chosen) {
  std::vector<const std::pair<const Stream, StreamSum>*> order;
  order.reserve(sums.all.size());
  for (const auto& entry : sums.all) order.push_back(&entry);
  std::ranges::stable_sort(order, std::greater{},
                           [](auto* entry) { return entry->second.samples; });
  order.resize(std::min(order.size(), streams_of_each_file));
  for (const auto* entry : order) {
    if (std::ranges::count(chosen, entry->first) == 0) chosen.push_back(entry->first);
  }
}

TableBuilder table_of_stream(const Stream& stream, const StreamSum& before, const StreamSum& after,
                             const StringValues& texts) {
  TableBuilder table;
  auto& old_cycles = table.add_column("baseline_cycles", "Base cycles", PERFHOST_COLUMN_REAL);
  auto& new_cycles = table.add_column("cycles", "Cycles", PERFHOST_COLUMN_REAL);
  auto& origins = table.add_column("from", "From");
  auto& targets = table.add_column("to", "To");
  for (std::size_t branch = 0; branch < stream.size() / 2; ++branch) {
    old_cycles.add_real(before.mean_cycles(branch));
    new_cycles.add_real(after.mean_cycles(branch));
    origins.add_text(texts.text(stream[2 * branch]));
    targets.add_text(texts.text(stream[2 * branch + 1]));
  }
  return table;
}

}  // namespace

std::vector<TableBuilder> compare_streams(const Host& host, const Sources& sources) {
  if (sources.paths.size() != 2) throw UsageError("--stream compares two files");
  StringValues texts;
  auto baseline = read_streams(host, sources, 0, texts);
  auto other = read_streams(host, sources, 1, texts);
  std::vector<Stream> chosen;
  add_commonest(baseline, chosen);
  add_commonest(other, chosen);
  std::vector<TableBuilder> tables;
  for (const auto& stream : chosen) {
    const auto& before = baseline.all[stream];
    const auto& after = other.all[stream];
    auto& table = tables.emplace_back(table_of_stream(stream, before, after, texts));
    table.caption = fmt::format("Stream {}: {:.2f}% of the baseline's samples, and {:.2f}% now\n\n",
                                tables.size(), baseline.share_of(before), other.share_of(after));
    auto& facts = *(table.facts = std::make_unique<TableBuilder>());
    facts.add_column("stream", "Stream", PERFHOST_COLUMN_UNSIGNED).add_integer(tables.size());
    facts.add_column("baseline", "Baseline", PERFHOST_COLUMN_PERCENT)
        .add_percent(baseline.share_of(before));
    facts.add_column("share", "Share", PERFHOST_COLUMN_PERCENT).add_percent(other.share_of(after));
  }
  return tables;
}

}  // namespace perfhost::diff
