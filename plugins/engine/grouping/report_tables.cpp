#include "grouping/report_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "grouping/chain_table.hpp"

namespace perfhost::grouping {
namespace {

// One key's cells for some rows. Each distinct value is described and ranked once.
class KeyCells {
 public:
  KeyCells(KeySet& keys, std::size_t key, std::span<const Row> rows) : key_(keys[key]) {
    boost::unordered_flat_map<std::uint64_t, std::uint32_t> indexes;
    for (const auto& row : rows) {
      const std::uint64_t value = keys.value(key, row.context, row.place);
      const auto [entry, is_new] =
          indexes.try_emplace(value, static_cast<std::uint32_t>(cells_.size()));
      if (is_new) cells_.push_back({value, key_.describe(value)});
      cell_of_row_.push_back(entry->second);
    }
    rank();
  }

  std::uint32_t rank_of(std::uint32_t row) const { return cells_[cell_of_row_[row]].rank; }

  void add_column(TableBuilder& table, std::span<const std::uint32_t> order) const {
    auto& column = table.add_column(key_.name(), key_.heading(), key_.column_type());
    std::vector<std::pair<std::string_view, std::string_view>> kept;
    kept.reserve(cells_.size());
    for (const auto& cell : cells_) {
      kept.emplace_back(column.keep(cell.text.text), column.keep(cell.text.label));
    }
    for (const std::uint32_t row : order) {
      const auto [text, label] = kept[cell_of_row_[row]];
      if (!label.empty()) column.set_borrowed_label(column.size(), label);
      if (key_.column_type() == PERFHOST_COLUMN_TEXT) {
        column.add_borrowed_text(text);
      } else {
        column.add_integer(cells_[cell_of_row_[row]].value);
      }
    }
  }

 private:
  struct Cell {
    std::uint64_t value;
    SortKey::Text text;
    std::uint32_t rank = 0;
  };

  void rank() {
    const auto type = key_.column_type();
    const std::uint64_t sign = type == PERFHOST_COLUMN_SIGNED ? std::uint64_t{1} << 63 : 0;
    std::vector<Cell*> sorted(cells_.size());
    std::iota(sorted.begin(), sorted.end(), cells_.data());
    std::ranges::stable_sort(sorted, [&](const Cell* a, const Cell* b) {
      return type == PERFHOST_COLUMN_TEXT ? a->text.text < b->text.text
                                          : (a->value ^ sign) < (b->value ^ sign);
    });
    for (std::uint32_t rank = 0; rank < sorted.size(); ++rank) sorted[rank]->rank = rank;
  }

  SortKey& key_;
  std::vector<Cell> cells_;
  std::vector<std::uint32_t> cell_of_row_;
};

std::uint64_t measure_of(const Row& row, Measure measure) {
  if (measure == Measure::children) return row.total.period;
  return measure == Measure::samples ? row.self.samples : row.self.period;
}

// perf's way: 9999 is "9K", and 7 is "7 ".
std::string rounded_down(std::uint64_t count) {
  std::string_view units = " KMG";
  for (; count > 1000 && units.size() > 1; units.remove_prefix(1)) count /= 1000;
  return fmt::format("{}{}", count, units.front());
}

// The table of one event.
class EventTable {
 public:
  EventTable(const Rows& all_rows, std::vector<std::uint32_t> row_ids, KeySet& keys,
             const Layout& layout)
      : all_rows_(all_rows), row_ids_(std::move(row_ids)), layout_(layout) {
    for (const std::uint32_t id : row_ids_) total_ += rows_.emplace_back(all_rows.all()[id]).self;
    for (std::size_t key = 0; key < keys.size(); ++key) cells_.emplace_back(keys, key, rows_);
    order_.resize(rows_.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, [this](auto a, auto b) { return comes_before(a, b); });
  }

  void add_facts(TableBuilder& table, const std::string& event, std::uint64_t lost) const {
    table.caption = fmt::format("Samples: {} of event '{}'\nEvent count (approx.): {}\n\n",
                                rounded_down(total_.samples), event, total_.period);
    auto& facts = *(table.facts = std::make_unique<TableBuilder>());
    facts.add_column("event", "Event").add_text(event);
    facts.add_column("samples", "Samples", PERFHOST_COLUMN_UNSIGNED).add_integer(total_.samples);
    facts.add_column("period", "Period", PERFHOST_COLUMN_UNSIGNED).add_integer(total_.period);
    facts.add_column("lost_samples", "Lost", PERFHOST_COLUMN_UNSIGNED).add_integer(lost);
  }

  void add_columns(TableBuilder& table) const {
    for (const auto& field : layout_.columns) {
      if (const auto* measure = std::get_if<Measure>(&field)) {
        add_measure(table, *measure);
      } else {
        cells_[std::get<std::size_t>(field)].add_column(table, order_);
      }
    }
  }

  void add_chains(TableBuilder& table, const profile::Names& names, const ChainStyle& style) const {
    ChainTable chains(table, all_rows_, names, style, total_.period);
    for (const std::uint32_t row : order_) chains.add_row(row_ids_[row]);
  }

 private:
  bool comes_before(std::uint32_t a, std::uint32_t b) const {
    for (const auto& field : layout_.order) {
      auto order = std::strong_ordering::equal;
      if (const auto* measure = std::get_if<Measure>(&field)) {
        order = measure_of(rows_[b], *measure) <=> measure_of(rows_[a], *measure);
        if (std::is_eq(order) && *measure == Measure::children) {
          order = rows_[b].longest_chain <=> rows_[a].longest_chain;
        }
      } else {
        const auto& cells = cells_[std::get<std::size_t>(field)];
        order = cells.rank_of(a) <=> cells.rank_of(b);
      }
      if (std::is_neq(order)) return std::is_lt(order);
    }
    return false;
  }

  void add_measure(TableBuilder& table, Measure measure) const {
    const auto share = [&](const char* name, const char* heading) {
      auto& column = table.add_column(name, heading, PERFHOST_COLUMN_PERCENT, 8);
      for (const auto row : order_) {
        column.add_percent(percent_of(measure_of(rows_[row], measure), total_.period));
      }
    };
    const auto count = [&](const char* name, const char* heading) {
      auto& column = table.add_column(name, heading, PERFHOST_COLUMN_UNSIGNED, 12);
      for (const auto row : order_) column.add_integer(measure_of(rows_[row], measure));
    };
    switch (measure) {
      case Measure::children:
        return share("overhead_children", "Children");
      case Measure::overhead:
        return share("overhead", layout_.children ? "Self" : "Overhead");
      case Measure::samples:
        return count("samples", "Samples");
      case Measure::period:
        return count("period", "Period");
    }
  }

  const Rows& all_rows_;
  std::vector<std::uint32_t> row_ids_;
  const Layout& layout_;
  std::vector<Row> rows_;
  Weight total_;
  std::vector<KeyCells> cells_;       // By key.
  std::vector<std::uint32_t> order_;  // Indexes into rows_.
};

}  // namespace

std::vector<TableBuilder> make_report_tables(profile::Recording& recording, const Layout& layout,
                                             const ChainStyle& style) {
  const bool with_chains = style.shape != ChainStyle::Shape::none && recording.has_stacks();
  KeySet keys(layout.keys, recording);
  const Rows rows(recording, keys,
                  {layout.children, with_chains, style.callers_first.value_or(layout.children)});

  std::map<std::uint32_t, std::vector<std::uint32_t>> rows_by_event;
  for (std::uint32_t row = 0; row < rows.all().size(); ++row) {
    rows_by_event[rows.all()[row].event].push_back(row);
  }
  std::vector<TableBuilder> tables(rows_by_event.size());
  auto table = tables.begin();
  for (auto& [event, row_ids] : rows_by_event) {
    const EventTable source(rows, std::move(row_ids), keys, layout);
    source.add_facts(*table, recording.events()[event].name, recording.reader().lost_samples());
    source.add_columns(*table);
    if (with_chains) source.add_chains(*table, recording.names(), style);
    ++table;
  }
  return tables;
}

}  // namespace perfhost::grouping
