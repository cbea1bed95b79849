#include "comparison.hpp"

#include <perfhost/sort_key.h>

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>
#include <perfhost/labels.hpp>
#include <set>

#include "namesakes.hpp"
#include "row_weights.hpp"

namespace perfhost::diff {
namespace {

// Rows that are joined later would count a sample twice if one overload calls another.
constexpr std::string_view name_key = "symbol_name";

// An imported profile has one file of code, and so has each unwinder. Their namesakes are told
// apart by their sources. Empty if no key is needed for that.
std::string_view source_key_for(const Profile& profile, const std::string& list) {
  const auto keys = split_list(list);
  const auto has = [&](std::string_view key) { return std::ranges::count(keys, key) != 0; };
  if (has("function_file") || has("script")) return {};
  if (!profile.fact("imported").empty() && !is_from_store(profile)) return "function_file";
  return has("symbol") || has("sym") || list.starts_with('+') ? "script" : "";
}

using Encoding = std::pair<std::uint32_t, std::uint64_t>;

// One recording's table of one event.
struct Side {
  Encoding encoding;
  Comparison content;
  bool hides_samples = false;  // Filters keep some of the whole out of the rows.
};

// A summed cell grows with the row's samples, which must not keep rows from matching.
bool is_summed(const Host& host, const Column& key) {
  // A member of a family, such as a tracepoint's field, has no provider of its name.
  const auto provides_it = [&](const perfhost_provider& provider) {
    return provider.name == key.name() && provider.interface_id == std::string(PERFHOST_SORT_KEY_1);
  };
  return key.type() != PERFHOST_COLUMN_TEXT && std::ranges::any_of(host.providers(), provides_it) &&
         (host.load<perfhost_sort_key>(PERFHOST_SORT_KEY_1, std::string(key.name())).table.flags &
          PERFHOST_KEY_IS_SUMMED) != 0;
}

// The rows do not tell how the periods of the hidden samples vary, so this takes theirs.
void sum_squares(Side& side, const Weight& shown) {
  auto& whole = side.content.wholes.front();
  side.hides_samples = shown.samples < whole.samples;
  whole.squares = shown.squares;
  if (!side.hides_samples) return;
  const auto hidden = static_cast<double>(whole.period - shown.period);
  whole.squares +=
      hidden * std::max(hidden / static_cast<double>(whole.samples - shown.samples),
                        shown.squares / std::max(1.0, static_cast<double>(shown.period)));
}

// The last `unmatched_keys` of the table are summed away. With `has_sources`, the last of all is
// the source file of the symbol.
Side read_side(const Host& host, const Table& table, std::size_t unmatched_keys,
               bool has_sources = false) {
  const auto facts = table.facts().value_or(table);
  Side side{.content = {.event = std::string(column_named(facts, "event").text(0))}};
  side.content.wholes = {
      {number_in(column_named(facts, "period"), 0), number_in(column_named(facts, "samples"), 0)}};

  const RowWeights weights(table);
  const auto& samples = column_named(table, "samples");
  const std::span keys(&weights.last_measure() + 1,
                       table.columns().data() + table.columns().size() - unmatched_keys);
  std::vector<bool> are_summed;
  for (const auto& key : keys) {
    if (key.type() == PERFHOST_COLUMN_PERCENT || key.name() == "period_children")
      throw UsageError("diff cannot match rows by " + std::string(key.name()));
    const auto name = key.name() == name_key ? "symbol" : key.name();
    side.content.keys.push_back({std::string(name), std::string(key.heading()), key.type()});
    are_summed.push_back(is_summed(host, key));
    if (are_summed.back() && weights.have_children())
      throw UsageError("--children cannot match rows by " + std::string(name));
  }
  for (std::uint32_t row = 0; row < table.row_count(); ++row) {
    std::vector<KeyCell> cells;
    for (const auto& key : keys) {
      const std::uint64_t summands = are_summed[cells.size()] ? number_in(samples, row) : 1;
      cells.push_back({std::string(key.text(row)), std::string(key.label(row)),
                       number_in(key, row) / summands});
      if (has_sources && side.content.keys[cells.size() - 1].name == "symbol")
        set_source(cells.back(), table.columns().back().text(row));
    }
    // Overloads and static functions of one name share a row, since addresses change between
    // builds.
    side.content.rows.try_emplace(std::move(cells), 1).first->second.front() += weights.of(row);
  }
  sum_squares(side, weights.shown());
  return side;
}

// Recordings are made at different times, so --time may have a part for each, between colons.
Filter filter_for(const Sources& sources, std::size_t file) {
  auto filter = sources.filter;
  const auto parts = static_cast<std::size_t>(std::ranges::count(filter.time, ':')) + 1;
  if (parts == 1) return filter;
  if (parts != sources.paths.size())
    throw UsageError("option --time: expected one part, or one for each file between colons");
  for (; file != 0; --file) filter.time.erase(0, filter.time.find(':') + 1);
  filter.time.resize(std::min(filter.time.find(':'), filter.time.size()));
  return filter;
}

// A share's error also depends on the samples that the filters hide.
void measure_wholes(const Host& host, const Sources& sources, std::size_t file,
                    std::vector<Side>& sides) {
  const auto filter = filter_for(sources, file);
  Recording recording(host, sources.paths[file],
                      {.force = sources.force,
                       .filter = {.cpus = filter.cpus, .time = filter.time},
                       .merges_cores = true});
  std::map<std::string, std::vector<Weight>> wholes;
  recording.group({.keys = std::string(period_key)}, [&](const Table& table) {
    const auto all = read_side(host, table, 1).content;
    wholes[all.event] = all.wholes;
  });
  for (auto& side : sides) {
    if (const auto all = wholes.find(side.content.event); all != wholes.end())
      side.content.wholes = all->second;
  }
}

std::string with_functions_by_name(std::string list) {
  if (list.empty() || list.starts_with('+')) list.replace(0, 1, "comm,dso,symbol,");
  auto keys = split_list(list);
  for (auto& key : keys) {
    if (boost::iequals(key, "symbol") || boost::iequals(key, "sym")) key = name_key;
  }
  return boost::join(keys, ",");
}

std::vector<Side> read_sides(const Host& host, const Sources& sources, std::size_t file) {
  auto grouping = sources.grouping;
  if (grouping.children) grouping.keys = with_functions_by_name(grouping.keys);
  const auto keys = split_list(grouping.keys);
  const bool adds_key = sources.needs_variance && std::ranges::count(keys, period_key) == 0;
  if (adds_key) (grouping.keys = keys.empty() ? "+" : grouping.keys + ",") += period_key;
  auto recording = open_recording(host, sources, file);
  const auto source_key = source_key_for(recording.profile(), sources.grouping.keys);
  const bool adds_sources = !source_key.empty();
  if (adds_sources)
    (grouping.keys = grouping.keys.empty() ? "+" : grouping.keys + ",") += source_key;
  std::vector<Side> sides;
  std::map<std::string, Encoding> encodings;
  std::uint32_t next_event = 0;
  recording.group(grouping, [&](const Table& table) {
    auto& side = sides.emplace_back(
        read_side(host, table, (adds_key ? 1U : 0U) + (adds_sources ? 1U : 0U), adds_sources));
    while (!encodings.contains(side.content.event)) {
      const auto event = recording.profile().event(next_event++);
      encodings.try_emplace(std::string(event.name), event.type, event.config);
    }
    side.encoding = encodings[side.content.event];
  });
  if (sources.needs_variance && std::ranges::any_of(sides, &Side::hides_samples) &&
      (is_from_store(recording.profile()) ||
       std::filesystem::is_regular_file(sources.paths[file]))) {
    measure_wholes(host, sources, file, sides);
  }
  if (sides.empty()) throw Error(sources.paths[file] + " has no samples to compare");
  return sides;
}

// For each event of the baseline, that of `sides` or null. They are matched by name, or else by
// what they count: a user without privileges gets "cycles:u" for "cycles".
std::vector<const Side*> counterparts(const std::vector<Side>& baseline,
                                      const std::vector<Side>& sides) {
  std::set<std::string_view> spoken_for;
  for (const auto& base : baseline) spoken_for.insert(base.content.event);
  std::multimap<std::string_view, const Side*> named;
  std::multimap<Encoding, const Side*> others;
  for (const auto& side : sides) {
    if (spoken_for.contains(side.content.event)) {
      named.emplace(side.content.event, &side);
    } else {
      others.emplace(side.encoding, &side);
    }
  }
  const auto take = [](auto& from, const auto& key) -> const Side* {
    const auto first = from.lower_bound(key);
    return first != from.end() && first->first == key ? from.extract(first).mapped() : nullptr;
  };
  std::vector<const Side*> found;
  for (const auto& base : baseline) {
    const Side* namesake = take(named, std::string_view(base.content.event));
    found.push_back(namesake != nullptr ? namesake : take(others, base.encoding));
  }
  return found;
}

}  // namespace

Recording open_recording(const Host& host, const Sources& sources, std::size_t file,
                         bool wants_sums) {
  return {host,
          sources.paths[file],
          {.force = sources.force,
           .filter = filter_for(sources, file),
           .names = sources.names,
           .merges_cores = true,
           .wants_sums = wants_sums}};
}

std::vector<Comparison> compare(const Host& host, const Sources& sources) {
  const std::size_t count = sources.paths.size();
  auto baseline = read_sides(host, sources, 0);
  for (std::size_t file = 1; file < count; ++file) {
    const auto sides = read_sides(host, sources, file);
    const auto others = counterparts(baseline, sides);
    for (std::size_t event = 0; event < baseline.size(); ++event) {
      auto& base = baseline[event];
      const Side* other = others[event];
      if (other == nullptr) continue;
      base.content.wholes.resize(count);
      base.content.wholes[file] = other->content.wholes.front();
      for (const auto& [cells, weights] : other->content.rows) {
        auto& row = base.content.rows[cells];
        row.resize(count);
        row[file] = weights.front();
      }
    }
    if (std::ranges::count(others, nullptr) == std::ssize(others)) {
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
    settle_namesakes(base.content);
    comparisons.push_back(std::move(base.content));
  }
  return comparisons;
}

}  // namespace perfhost::diff
