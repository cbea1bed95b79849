#include "comparison.hpp"

#include <algorithm>

namespace perfhost::diff {
namespace {

const Column& column_named(const Table& table, std::string_view name) {
  const auto found = std::ranges::find(table.columns(), name, &Column::name);
  if (found == table.columns().end())
    throw Error("the analysis gave no column '" + std::string(name) + "'");
  return *found;
}

std::uint64_t number_in(const Column& column, std::uint32_t row) {
  return column.visit(row, []<typename Value>(Value value) -> std::uint64_t {
    if constexpr (std::is_integral_v<Value>) return static_cast<std::uint64_t>(value);
    return 0;
  });
}

// One recording's table of one event.
struct Side {
  std::pair<std::uint32_t, std::uint64_t> encoding;
  Comparison content;
};

Side read_side(const Table& table, const Profile& profile) {
  const auto facts = table.facts().value_or(table);
  Side side{.content = {.event = std::string(column_named(facts, "event").text(0))}};
  side.content.wholes = {
      {number_in(column_named(facts, "period"), 0), number_in(column_named(facts, "samples"), 0)}};
  std::uint32_t event = 0;
  while (profile.event(event).name != side.content.event) ++event;
  side.encoding = {profile.event(event).type, profile.event(event).config};

  const auto& periods = column_named(table, "period");
  const auto& samples = column_named(table, "samples");
  const std::span keys(&periods + 1, table.columns().data() + table.columns().size());
  for (const auto& key : keys) {
    if (key.type() == PERFHOST_COLUMN_PERCENT)
      throw UsageError("diff cannot match rows by " + std::string(key.name()));
    side.content.keys.push_back({std::string(key.name()), std::string(key.heading()), key.type()});
  }
  for (std::uint32_t row = 0; row < table.row_count(); ++row) {
    std::vector<KeyCell> cells;
    for (const auto& key : keys)
      cells.push_back(
          {std::string(key.text(row)), std::string(key.label(row)), number_in(key, row)});
    // Overloads, and static functions of one name, cannot be told apart across builds.
    auto& weight = side.content.rows.try_emplace(std::move(cells), 1).first->second.front();
    weight = {weight.period + number_in(periods, row), weight.samples + number_in(samples, row)};
  }
  return side;
}

std::vector<Side> read_sides(const Host& host, const Sources& sources, const std::string& path) {
  Recording recording(host, path, sources.force, sources.filter);
  std::vector<Side> sides;
  recording.group(sources.grouping, [&](const Table& table) {
    sides.push_back(read_side(table, recording.profile()));
  });
  if (sides.empty()) throw Error(path + " has no samples to compare");
  return sides;
}

// By name, or else by what it counts: a user without privileges gets "cycles:u" for "cycles".
std::vector<Side>::iterator counterpart(std::vector<Side>& sides, const Side& baseline) {
  const auto named = std::ranges::find(sides, baseline.content.event,
                                       [](const Side& side) { return side.content.event; });
  return named != sides.end() ? named
                              : std::ranges::find(sides, baseline.encoding, &Side::encoding);
}

}  // namespace

std::vector<Comparison> compare(const Host& host, const Sources& sources) {
  const std::size_t count = sources.paths.size();
  auto baseline = read_sides(host, sources, sources.paths.front());
  for (std::size_t file = 1; file < count; ++file) {
    auto sides = read_sides(host, sources, sources.paths[file]);
    const std::size_t events = sides.size();
    for (auto& base : baseline) {
      const auto other = counterpart(sides, base);
      if (other == sides.end()) continue;
      base.content.wholes.resize(count);
      base.content.wholes[file] = other->content.wholes.front();
      for (const auto& [cells, weights] : other->content.rows) {
        auto& row = base.content.rows[cells];
        row.resize(count);
        row[file] = weights.front();
      }
      sides.erase(other);
    }
    if (sides.size() == events) {
      throw Error(sources.paths[file] + " has no event of " + sources.paths.front() + ": it has " +
                  sides.front().content.event + ", not " + baseline.front().content.event);
    }
  }
  std::vector<Comparison> comparisons;
  for (auto& base : baseline) {
    if (base.content.wholes.size() != count) {
      host.warn("only " + sources.paths.front() + " has samples of " + base.content.event);
      continue;
    }
    for (auto& [cells, weights] : base.content.rows) weights.resize(count);
    comparisons.push_back(std::move(base.content));
  }
  return comparisons;
}

}  // namespace perfhost::diff
