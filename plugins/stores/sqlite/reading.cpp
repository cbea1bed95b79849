#include "reading.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "stores/common/answer.hpp"
#include "stores/common/schema.hpp"
#include "support/content_ids.hpp"
#include "support/units.hpp"

namespace perfhost::stores::sqlite {

namespace {

bool passes(const Series& series, const std::vector<LabelMatch>& matches) {
  const auto has = [&](const LabelMatch& match) { return series.label(match.name) == match.value; };
  return std::ranges::all_of(matches, [&](const LabelMatch& match) {
    if (match.is_negated) return !has(match);
    return std::ranges::any_of(matches, [&](const LabelMatch& other) {
      return other.name == match.name && !other.is_negated && has(other);
    });
  });
}

// The series of a selection. Those with the same kept labels are one group.
class Groups {
 public:
  Groups(const Connection& connection, const StoreSelection& selection)
      : selection_(selection),
        find_series_(connection, "SELECT event, unit FROM series WHERE id = ?"),
        find_labels_(connection, "SELECT name, value FROM labels WHERE series = ?") {}

  // Nothing for a series that is not selected.
  std::optional<std::uint64_t> of_series(std::uint64_t id) {
    const auto [entry, is_new] = by_series_.try_emplace(id);
    if (is_new) entry->second = add(load(id));
    return entry->second;
  }

  const std::map<std::uint64_t, Series>& all() const { return groups_; }

 private:
  Series load(std::uint64_t id) {
    if (!find_series_.with(id).next_row()) throw Error("the store lacks a series that it uses");
    Series series{find_series_.text(0), find_series_.text(1)};
    for (find_labels_.with(id); find_labels_.next_row();)
      series.labels.emplace(find_labels_.text(0), find_labels_.text(1));
    return series;
  }

  std::optional<std::uint64_t> add(Series series) {
    if (!passes(series, selection_.matches)) return std::nullopt;
    std::erase_if(series.labels, [&](const auto& label) {
      return !selection_.keeps_all_labels &&
             std::ranges::count(selection_.kept_labels, label.first) == 0;
    });
    const std::uint64_t group = content_id(series);
    groups_.try_emplace(group, std::move(series));
    return group;
  }

  const StoreSelection& selection_;
  Statement find_series_;
  Statement find_labels_;
  boost::unordered_flat_map<std::uint64_t, std::optional<std::uint64_t>> by_series_;
  std::map<std::uint64_t, Series> groups_;
};

// One series in one window.
struct SelectedPart {
  std::uint64_t group;
  std::uint64_t id;
  std::uint64_t window;
  std::uint32_t start;
  std::uint32_t end;
  std::uint64_t stacks;
  std::uint64_t samples;
  std::uint64_t period;
};

// The parts of a window come together, and windows in the order of time.
void visit_parts(const Connection& connection, const SelectedTimes& times, Groups& groups,
                 const std::function<void(const SelectedPart&)>& visit) {
  Statement parts(connection,
                  "SELECT series, part, id, time, end_time, stacks, samples, period FROM windows "
                  "WHERE time >= ? AND time < ? ORDER BY time, id");
  for (parts.with(times.from(), times.until()); parts.next_row();) {
    if (const auto group = groups.of_series(parts.number(0))) {
      visit({*group, parts.number(1), parts.number(2), parts.small_number(3), parts.small_number(4),
             parts.number(5), parts.number(6), parts.number(7)});
    }
  }
}

// From a JSON array.
std::vector<std::uint64_t> numbers_in(std::string_view text) {
  std::vector<std::uint64_t> numbers;
  const char* end = text.data() + text.size();
  for (const char* next = text.data(); next != end;) {
    std::uint64_t number = 0;
    const auto [after, error] = std::from_chars(next, end, number);
    if (error == std::errc()) numbers.push_back(number);
    next = std::max(after, next + 1);
  }
  return numbers;
}

std::vector<std::uint64_t> ascending(std::vector<std::uint64_t> ids) {
  std::ranges::sort(ids);
  return ids;
}

void describe_stacks(const Connection& connection, Answer& answer) {
  Statement stack(connection, "SELECT frames FROM stacks WHERE id = ?");
  for (const std::uint64_t id : ascending(answer.stack_keys())) {
    if (!stack.with(id).next_row()) continue;
    auto frames = numbers_in(stack.text(0));
    std::ranges::reverse(frames);
    answer.describe_stack(id, frames);
  }
  Statement frame(connection,
                  "SELECT function, file, source, line, parameters, declared_in, build_id, "
                  "address, file_kind, mode, flags FROM frames WHERE id = ?");
  for (const std::uint64_t id : ascending(answer.frame_keys())) {
    if (!frame.with(id).next_row()) continue;
    answer.describe_frame(
        id, {frame.text(0), frame.text(1), frame.text(2), frame.number(3), frame.text(4),
             frame.text(5), frame.text(6), frame.number(7), frame.small_number(8),
             frame.small_number(9), frame.small_number(10)});
  }
}

}  // namespace

// A hash table sums several times faster than GROUP BY, which sorts.
StoredProfile read_sums(const Connection& connection, const StoreSelection& selection) {
  const SelectedTimes times(selection);
  Groups groups(connection, selection);
  Answer answer;
  Statement rows(connection, "SELECT stack, samples, period FROM samples WHERE part = ?");
  visit_parts(connection, times, groups, [&](const SelectedPart& part) {
    const std::uint64_t slot = times.slot_start(part.start);
    if (!selection.has_stacks)
      return answer.add_sum(part.group, 0, slot, part.samples, part.period);
    for (rows.with(part.id); rows.next_row();)
      answer.add_sum(part.group, rows.number(0), slot, rows.number(1), rows.number(2));
  });
  for (const auto& [group, series] : groups.all()) answer.describe_series(group, series);
  if (selection.has_stacks) {
    describe_stacks(connection, answer);
  } else {
    answer.describe_stack(0, {});
  }
  return std::move(answer).finish();
}

std::vector<SeriesSummary> list_series(const Connection& connection,
                                       const StoreSelection& selection) {
  struct Running {
    SeriesSummary summary;
    std::optional<std::pair<std::uint32_t, std::uint64_t>> last_window;
  };
  Groups groups(connection, selection);
  std::map<std::uint64_t, Running> by_group;
  visit_parts(connection, SelectedTimes(selection), groups, [&](const SelectedPart& part) {
    auto& [summary, last_window] = by_group[part.group];
    if (!last_window) summary = {groups.all().at(part.group), part.start * nanoseconds_a_second};
    const std::pair window(part.start, part.window);
    if (std::exchange(last_window, window) != window) ++summary.windows;
    summary.end = std::max(summary.end, part.end * nanoseconds_a_second);
    summary.samples += part.samples;
    summary.period += part.period;
    summary.sums += part.stacks;
  });
  std::vector<SeriesSummary> all;
  all.reserve(by_group.size());
  for (auto& [group, running] : by_group) all.push_back(std::move(running.summary));
  std::ranges::sort(all, {}, &SeriesSummary::series);
  return all;
}

}  // namespace perfhost::stores::sqlite
