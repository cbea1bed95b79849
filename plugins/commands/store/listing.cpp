#include "listing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chrono>
#include <perfhost/printer.hpp>
#include <perfhost/suggest.hpp>
#include <set>

#include "support/selection.hpp"
#include "upkeep.hpp"

namespace perfhost::store_command {

namespace {

using LabelValues = std::map<std::string, std::set<std::string>>;

std::string size_text(std::uint64_t bytes) {
  constexpr auto units = std::to_array({"KiB", "MiB", "GiB", "TiB"});
  double size = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; size >= 1024 && unit + 1 < units.size(); ++unit) size /= 1024;
  return fmt::format("{:.1f} {}", size, units.at(unit));
}

void describe_store(TableBuilder& table, const StoreStatus& status, std::uint64_t samples) {
  table.caption =
      fmt::format("{} samples in {}, kept {}{}\n\n", samples, size_text(status.bytes),
                  status.retention_days != 0 ? "for " : "", retention_text(status.retention_days));
  table.facts = std::make_unique<TableBuilder>();
  const auto add = [&](const char* name, std::uint64_t value) {
    table.facts->add_column(name, name, PERFHOST_COLUMN_UNSIGNED).add_integer(value);
  };
  add("samples", samples);
  add("bytes", status.bytes);
  add("retention_days", status.retention_days);
}

TableBuilder series_table(std::vector<SeriesSummary> all, const std::vector<std::string>& labels,
                          const StoreStatus& status) {
  std::ranges::stable_sort(all, std::greater(), &SeriesSummary::samples);
  TableBuilder table;
  const auto add_texts = [&](const std::string& name, const std::string& heading, auto text_of) {
    auto& column = table.add_column(name, heading);
    for (const auto& each : all) column.add_text(text_of(each));
  };
  const auto add_numbers = [&](const char* name, const char* heading, auto member) {
    auto& column = table.add_column(name, heading, PERFHOST_COLUMN_UNSIGNED);
    for (const auto& each : all) column.add_integer(each.*member);
  };
  for (const auto& name : labels) {
    auto heading = name;
    heading.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(name.front())));
    add_texts(name, heading, [&](const auto& each) { return each.series.label(name); });
  }
  add_texts("event", "Event", [](const auto& each) { return each.series.event; });
  add_texts("since", "Since", [](const auto& each) { return moment_text(each.start); });
  add_texts("until", "Until", [](const auto& each) { return moment_text(each.end); });
  add_numbers("windows", "Windows", &SeriesSummary::windows);
  add_numbers("samples", "Samples", &SeriesSummary::samples);
  add_numbers("period", "Period", &SeriesSummary::period);
  add_texts("unit", "Unit", [](const auto& each) { return each.series.unit; });

  std::uint64_t samples = 0;
  for (const auto& each : all) samples += each.samples;
  describe_store(table, status, samples);
  return table;
}

LabelValues label_values(const std::vector<SeriesSummary>& all) {
  LabelValues values;
  for (const auto& each : all) {
    for (const auto& [name, value] : each.series.labels) values[name].insert(value);
  }
  return values;
}

TableBuilder label_table(const LabelValues& labels) {
  constexpr std::size_t most_examples = 4;
  TableBuilder table;
  auto& names = table.add_column("label", "Label");
  auto& counts = table.add_column("values", "Values", PERFHOST_COLUMN_UNSIGNED);
  auto& examples = table.add_column("examples", "Such as");
  for (const auto& [name, values] : labels) {
    names.add_text(name);
    counts.add_integer(values.size());
    const auto shown = static_cast<std::ptrdiff_t>(std::min(values.size(), most_examples));
    examples.add_text(
        fmt::to_string(fmt::join(values.begin(), std::next(values.begin(), shown), ", ")));
  }
  return table;
}

void require_label(const std::string& name, const LabelValues& labels) {
  if (labels.empty() || labels.contains(name)) return;
  std::vector<std::string> known;
  for (const auto& [each, values] : labels) known.push_back(each);
  throw UsageError(unknown_name_message("label", name, known));
}

void require_matched_labels(Store& store, const StoreSelection& selection) {
  const auto labels = label_values(store.list({.keeps_all_labels = true}));
  for (const auto& match : selection.matches) {
    if (match.name != "event") require_label(match.name, labels);
  }
}

}  // namespace

void ListCommand::declare(Options& options) {
  options.value("sort,s", labels_, "LABEL[,...]",
                "Show a row for each value of these labels (default: service)");
  options.value("format", format_, "FORMAT", "text (default), csv, json, or a plugin's");
}

int ListCommand::run(const Invocation& invocation) const {
  const auto name = split_store_name(store_argument(invocation));
  Store store({invocation.host, name.location});
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  auto by_row = parse_selection(name.selection, static_cast<std::uint64_t>(now.count()));
  auto by_series = by_row;
  by_row.kept_labels = split_list(labels_);
  by_series.keeps_all_labels = true;
  Printer printer(invocation.host, {.format = format_});
  const auto labels = label_values(store.list(by_series));
  if (labels.empty() && !by_row.matches.empty()) require_matched_labels(store, by_row);
  for (const auto& label : by_row.kept_labels) {
    if (label != "service") require_label(label, labels);
  }
  printer.print(series_table(store.list(by_row), by_row.kept_labels, store.status()).build());
  if (!labels.empty()) printer.print(label_table(labels).build());
  printer.finish();
  return 0;
}

}  // namespace perfhost::store_command
