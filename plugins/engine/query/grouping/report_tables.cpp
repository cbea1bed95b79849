#include "engine/query/grouping/report_tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/query/grouping/chain_table.hpp"
#include "engine/query/grouping/latency_tables.hpp"
#include "engine/query/grouping/outline.hpp"
#include "engine/query/grouping/row_table.hpp"

namespace perfhost::grouping {
namespace {

struct MeasureColumn {
  const char* name;
  const char* heading;
  bool is_share;
};

// In the order of Measure.
constexpr auto measure_columns =
    std::to_array<MeasureColumn>({{"overhead_children", "Children", true},
                                  {"overhead", "Overhead", true},
                                  {"samples", "Samples", false},
                                  {"period", "Period", false},
                                  {"period_children", "With children", false},
                                  {"overhead_sys", "sys", true},
                                  {"overhead_us", "usr", true},
                                  {"overhead_guest_sys", "guest sys", true},
                                  {"overhead_guest_us", "guest usr", true}});

// perf's way: 9999 is "9K", and 7 is "7 ".
std::string rounded_down(std::uint64_t count) {
  std::string_view units = " KMG";
  for (; count > 1000 && units.size() > 1; units.remove_prefix(1)) count /= 1000;
  return fmt::format("{}{}", count, units.front());
}

// The table of one event or group.
class TableMaker {
 public:
  TableMaker(query::Recording& recording, const Rows& rows, const EventSet& set, KeySet& keys,
             const Layout& layout, const ReportStyle& style)
      : recording_(recording),
        rows_(rows),
        set_(set),
        keys_(keys),
        layout_(layout.for_events(set.events)),
        style_(style),
        outline_(rows, set.events, keys, layout_, recording.source().executor()) {
    for (std::size_t member = 0; member < set.events.size(); ++member)
      wholes_.push_back(outline_.whole(member, style.relative));
    order_ = outline_.in_order([this](std::uint32_t line) { return is_large_enough(line); });
    keep_first_rows();
  }

  TableBuilder make(bool with_chains) const {
    TableBuilder table;
    add_facts(table);
    for (std::size_t index = 0; index < layout_.columns.size(); ++index) {
      const std::uint32_t width = index < style_.widths.size() ? style_.widths[index] : 0;
      if (const auto* measure = std::get_if<Measure>(&layout_.columns[index])) {
        for (std::size_t member = 0; member < wholes_.size(); ++member)
          add_measure(table, *measure, member, width);
      } else {
        add_key(table, std::get<std::size_t>(layout_.columns[index]), width);
      }
    }
    if (!layout_.levels.empty()) add_parents(table);
    if (style_.add_columns) add_function_columns(table);
    if (with_chains) {
      ChainTable chains(table, rows_, style_.chains, wholes_.front().period);
      std::vector<std::uint32_t> rows(order_.size());
      std::ranges::transform(order_, rows.begin(),
                             [this](auto line) { return outline_.line(line).chain_row; });
      chains.add_rows(rows, recording_.source().executor());
    }
    return table;
  }

  RowTable make_with_origins(bool with_chains) const {
    RowTable result{make(with_chains), {}, wholes_.front()};
    for (const std::uint32_t line : order_)
      result.origins.push_back({outline_.values_of(line), outline_.line(line).chain_row});
    return result;
  }

 private:
  // The set is then an event's latencies, and that event.
  bool has_latency() const {
    return style_.measures.empty() && set_.events.front() >= latency_event(recording_, 0);
  }
  bool is_of_group() const {
    return wholes_.size() > 1 && style_.measures.empty() && !has_latency();
  }

  void keep_first_rows() {
    std::uint32_t left = style_.most_rows;
    const auto is_past = [&](auto line) { return outline_.line(line).level <= 1 && left-- == 0; };
    if (left < order_.size()) order_.erase(std::ranges::find_if(order_, is_past), order_.end());
  }

  bool is_large_enough(std::uint32_t line) const {
    for (std::size_t member = 0; member < wholes_.size(); ++member) {
      if (style_.too_few_samples &&
          rows_.rounded(outline_.figure(line, member, Measure::samples)) <= *style_.too_few_samples)
        continue;
      if (percent_of(outline_.figure(line, member, Measure::children), wholes_[member].period) >=
          style_.least_percent)
        return true;
    }
    return false;
  }

  void add_facts(TableBuilder& table) const {
    Weight all;
    const auto counted = std::span(wholes_).subspan(has_latency() ? 1 : 0);
    for (const auto& whole : counted.first(style_.measures.empty() ? counted.size() : 1))
      all += whole;
    all = {rows_.rounded(all.period), rows_.rounded(all.samples)};
    table.caption = fmt::format(
        "Samples: {} of event{} '{}'\n{}: {}\n\n", rounded_down(all.samples),
        is_of_group() ? "s" : "", set_.name,
        recording_.settings().weighs ? "Total weight " : "Event count (approx.)", all.period);
    auto& facts = *(table.facts = std::make_unique<TableBuilder>());
    facts.add_column("event", "Event").add_text(set_.name);
    facts.add_column("samples", "Samples", PERFHOST_COLUMN_UNSIGNED).add_integer(all.samples);
    facts.add_column("period", "Period", PERFHOST_COLUMN_UNSIGNED).add_integer(all.period);
    facts.add_column("lost_samples", "Lost", PERFHOST_COLUMN_UNSIGNED).add_integer(lost_samples_);
  }

  void add_measure(TableBuilder& table, Measure measure, std::size_t member,
                   std::uint32_t width) const {
    const auto& kind = measure_columns.at(static_cast<std::size_t>(measure));
    std::string name = kind.name;
    std::string heading = measure == Measure::overhead && layout_.children ? "Self" : kind.heading;
    if (has_latency()) {
      if (member == 0 && measure != Measure::overhead && measure != Measure::children) return;
      if (member == 0) {
        name = measure == Measure::children ? "latency_children" : "latency";
        heading = layout_.children ? heading + " latency" : "Latency";
      }
    } else if (is_of_group()) {
      const auto& event = recording_.events()[set_.events[member]].name;
      name += ":" + event;
      if (table.find_column(name) != nullptr) name += fmt::format(":{}", member);
      if (member != 0) heading += " " + event;
    } else if (!style_.measures.empty() && measure == Measure::period) {
      name = style_.measures[member].name;
      heading = style_.measures[member].heading;
    } else if (member != 0) {
      return;
    }
    auto& column = table.add_column(
        name, heading, kind.is_share ? PERFHOST_COLUMN_PERCENT : PERFHOST_COLUMN_UNSIGNED,
        kind.is_share ? 8 : 12);
    if (is_of_group() && member != 0) column.join_previous();
    if (width != 0) column.set_width(width);
    for (const std::uint32_t line : order_) {
      const std::uint64_t value = outline_.figure(line, member, measure);
      kind.is_share ? column.add_percent(percent_of(value, wholes_[member].period))
                    : column.add_integer(rows_.rounded(value));
    }
  }

  void add_key(TableBuilder& table, std::size_t key, std::uint32_t width) const {
    const std::uint32_t level = layout_.levels.empty() ? 0 : layout_.levels[key];
    std::vector<std::uint32_t> examples;
    std::vector<std::uint64_t> samples;
    for (const std::uint32_t line : order_) {
      examples.push_back(outline_.line(line).level >= level ? outline_.line(line).example : no_id);
      samples.push_back(rows_.rounded(outline_.figure(line, 0, Measure::samples)));
    }
    auto& column = outline_.cells(key).add_column(table, examples, samples);
    column.set_level(level);
    if (width != 0) column.set_width(width);
  }

  void add_function_columns(TableBuilder& table) const {
    const auto key = std::ranges::find(layout_.keys, "symbol", &KeyProvider::name);
    if (key == layout_.keys.end() || !layout_.levels.empty()) return;
    const std::size_t index = keys_.index_of(*key);
    std::vector<SymbolId> functions;
    for (const std::uint32_t line : order_) {
      const auto [context, place] = outline_.values_of(line);
      functions.emplace_back(static_cast<std::uint32_t>(keys_.value(index, context, place)));
    }
    style_.add_columns(table, set_, functions);
  }

  void add_parents(TableBuilder& table) const {
    std::vector<std::uint32_t> latest_by_level(layout_.levels.back() + 1, PERFHOST_NO_ROW);
    for (const std::uint32_t line : order_) {
      const std::uint32_t level = outline_.line(line).level;
      latest_by_level[level] = static_cast<std::uint32_t>(table.parents.size());
      table.parents.push_back(latest_by_level[level - 1]);
    }
  }

  query::Recording& recording_;
  const Rows& rows_;
  const EventSet& set_;
  KeySet& keys_;
  Layout layout_;
  const ReportStyle& style_;
  Outline outline_;
  std::uint64_t lost_samples_ = recording_.totals().lost_samples;
  std::vector<Weight> wholes_;  // For each event.
  std::vector<std::uint32_t> order_;
};

}  // namespace

RowSettings row_settings(const query::Recording& recording, const Layout& layout,
                         const ReportStyle& style) {
  const auto& chains = style.chains;
  const bool with_chains =
      chains.shape != ChainStyle::Shape::none && recording.has_stacks() && !layout.branches;
  return {.children = layout.children,
          .chains = with_chains,
          .callers_first = chains.callers_first.value_or(layout.children || !layout.levels.empty()),
          .frames = with_chains ? chains.frames : ChainStyle::Frames::function,
          .with_full_paths = chains.with_full_paths,
          .by_mode = layout.has_modes(),
          .selection = {
              layout.branches, style.needs_parent, style.hides_unresolved, {}, style.symbol_part}};
}

RowTable make_row_table(query::Recording& recording, const Rows& rows, const EventSet& set,
                        KeySet& keys, const Layout& layout, const ReportStyle& style,
                        bool with_chains) {
  return TableMaker(recording, rows, set, keys, layout, style).make_with_origins(with_chains);
}

std::vector<TableBuilder> make_report_tables(query::Recording& recording, const Layout& layout,
                                             const ReportStyle& style) {
  if (layout.branches && !recording.has_branches())
    throw Error("the recording has no branches: record with -b");
  const auto settings = row_settings(recording, layout, style);
  const bool with_chains = settings.chains;
  if (!with_chains && !layout.children && !style.needs_parent &&
      !layout.has_key_on(PERFHOST_DEPENDS_ON_STACK))
    recording.leave_out_stacks();
  if (layout.branches || (layout.has_key_on(PERFHOST_DEPENDS_ON_SAMPLE) && recording.has_details()))
    recording.ask_for_details();

  KeySet keys(layout.keys, recording);
  const Rows rows(recording, keys, settings);

  std::vector<bool> has_samples(recording.events().size());
  for (const auto& row : rows.all()) has_samples[row.event] = true;
  std::vector<TableBuilder> tables;
  for (const auto& set : choose_event_sets(recording, has_samples, style.groups_events)) {
    if (style.skips_empty &&
        std::ranges::none_of(set.events, [&](auto event) { return has_samples[event]; }))
      continue;
    tables.push_back(TableMaker(recording, rows, set, keys, layout, style).make(with_chains));
  }
  return tables;
}

}  // namespace perfhost::grouping
