#include "engine/query/grouping/latency_tables.hpp"

#include <algorithm>
#include <map>

#include "engine/query/grouping/row_table.hpp"

namespace perfhost::grouping {
namespace {

StackSums sum_by_parallelism(query::Recording& recording, Selector& selector, KeySet& keys,
                             const LatencyRequest& request) {
  StackSums sums;
  // Carried over to the next sample, since a period may be less than the number of threads.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> remainders;
  while (const auto* batch = recording.next()) {
    const auto events = selector.marked_events(*batch);
    const auto contexts = keys.contexts_of(*batch);
    for (std::uint32_t row = 0; row < batch->count; ++row) {
      const std::uint32_t level = request.parallelism_at(batch->time[row]);
      const bool is_wanted =
          request.levels.empty() ||
          std::ranges::any_of(request.levels, [&](Range range) { return range.contains(level); });
      StackSum sum{events[row] | (is_wanted ? 0 : rejected_mark), contexts[row],
                   batch->location[row], batch->stack[row], batch->weight(row)};
      sums.add(sum);
      const bool runs = batch->wait.empty() || batch->wait[row].state == PERFHOST_STATE_RUNNING;
      if (!request.shows_latency || !runs) continue;
      auto& remainder = remainders[{batch->event[row], level}];
      remainder += sum.weight.period;
      sum.weight.period = remainder / level;
      remainder %= level;
      sum.event = latency_event(recording, sum.event);
      sums.add(sum);
    }
  }
  return sums;
}

}  // namespace

std::vector<TableBuilder> make_latency_tables(query::Recording& recording, const Layout& layout,
                                              const ReportStyle& style,
                                              const LatencyRequest& request) {
  if (layout.branches)
    throw UsageError("--latency and --parallelism are for samples: add --no-branch-stack");
  if (recording.has_details()) recording.ask_for_details();
  KeySet keys(layout.keys, recording);
  auto settings = row_settings(recording, layout, style);
  settings.event_count = 2 * recording.events().size();
  settings.read = [&](Selector& selector) {
    return sum_by_parallelism(recording, selector, keys, request);
  };
  const Rows rows(recording, keys, settings);

  std::vector<bool> has_samples(recording.events().size());
  for (std::uint32_t event = 0; event < has_samples.size(); ++event)
    has_samples[event] = !rows.of_event(event).empty();
  std::vector<TableBuilder> tables;
  for (auto set : choose_event_sets(recording, has_samples,
                                    request.shows_latency ? false : style.groups_events)) {
    if (style.skips_empty &&
        std::ranges::none_of(set.events, [&](auto event) { return has_samples[event]; }))
      continue;
    if (request.shows_latency)
      set.events.insert(set.events.begin(), latency_event(recording, set.events.front()));
    tables.push_back(
        make_row_table(recording, rows, set, keys, layout, style, settings.chains).table);
  }
  return tables;
}

}  // namespace perfhost::grouping
