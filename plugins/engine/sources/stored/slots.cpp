#include "engine/sources/stored/slots.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "engine/sources/stored/survey.hpp"
#include "support/units.hpp"

namespace perfhost::sources {
namespace {

constexpr std::uint64_t most_slots = 1500;  // A day of minutes.
constexpr std::uint64_t fewest_slots = 100;
constexpr std::uint64_t most_cells = 300'000;
constexpr auto round_seconds = std::to_array<std::uint64_t>(
    {1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400});

// In seconds, from the usual step between the windows of one series.
std::uint64_t window_length(Store& store, StoreSelection selection, const std::string& label,
                            const SeriesSummary& series) {
  std::erase_if(selection.matches, [&](const LabelMatch& match) { return match.name == label; });
  selection.matches.push_back({label, std::string(series.series.label(label))});
  selection.from = series.start;
  selection.slot_width = nanoseconds_a_second;
  selection.has_stacks = false;
  selection.kept_labels.clear();
  std::set<std::uint64_t> starts;
  for (const auto& sum : store.read(selection).sums) starts.insert(sum.time);
  if (starts.empty()) return 1;
  // A short job's windows may be far apart, so the length of the last one counts too.
  std::vector<std::uint64_t> steps{std::max(series.end, *starts.rbegin()) - *starts.rbegin()};
  for (auto next = std::next(starts.begin()); next != starts.end(); ++next)
    steps.push_back(*next - *std::prev(next));
  const std::uint64_t last = steps.front();
  std::ranges::sort(steps);
  const std::uint64_t usual = steps[steps.size() / 2];
  const std::uint64_t length = usual > 2 * last && usual > 60 * nanoseconds_a_second ? last : usual;
  return std::max<std::uint64_t>(length / nanoseconds_a_second, 1);
}

}  // namespace

Slots choose_slots(Store& store, StoreSelection selection, const std::string& label) {
  selection.kept_labels = {label};
  const auto summaries = store.list(selection);
  if (summaries.empty()) throw Error("the store no longer has the samples of this selection");
  std::set<std::string_view> lanes;
  for (const auto& each : summaries) lanes.insert(each.series.label(label));
  const auto whole = whole_of(summaries);
  const std::uint64_t window = window_length(
      store, selection, label, std::ranges::max(summaries, {}, &SeriesSummary::windows));

  const std::uint64_t most = std::clamp(most_cells / lanes.size(), fewest_slots, most_slots);
  const std::uint64_t least = (whole.end - whole.start) / nanoseconds_a_second / most + 1;
  const auto* round = std::ranges::find_if(round_seconds, [&](std::uint64_t seconds) {
    return seconds >= least && seconds % window == 0 && seconds <= 3 * std::max(least, window);
  });
  const std::uint64_t width = nanoseconds_a_second * (round != round_seconds.end() && least > window
                                                          ? *round
                                                          : (least + window - 1) / window * window);
  // Slots start at round times, unless that would take in earlier windows.
  const std::uint64_t round_start = whole.start - whole.start % width;
  const std::uint64_t start = round_start >= selection.from ? round_start : whole.start;
  const std::uint64_t end = selection.until != 0 ? std::min(selection.until, whole.end) : whole.end;
  return {start, width,
          static_cast<std::uint32_t>((std::max(end, whole.start + 1) - start - 1) / width + 1),
          lanes.size()};
}

}  // namespace perfhost::sources
