#include "recording_tables.hpp"

#include "engine/query/quality/quality.hpp"
#include "engine/symbols/origin.hpp"
#include "support/printable.hpp"

namespace perfhost::doctor {
namespace {

TableBuilder flaw_table(const std::string& name, const std::vector<query::Flaw>& flaws) {
  TableBuilder table;
  table.caption = flaws.empty() ? "Nothing is wrong with " + name : "What is wrong with " + name;
  auto& kinds = table.add_column("flaw", "Flaw");
  auto& shares = table.add_column("samples", "Samples", PERFHOST_COLUMN_PERCENT);
  auto& details = table.add_column("detail", "Detail");
  for (const auto& flaw : flaws) {
    kinds.add_text(name_of(flaw.kind));
    shares.add_percent(flaw.percent);
    details.add_text(flaw.text());
  }
  return table;
}

TableBuilder file_table(query::Recording& recording, const query::Quality& quality) {
  TableBuilder table;
  table.caption = "Where the names of each file were looked for";
  auto& samples = table.add_column("samples", "Samples", PERFHOST_COLUMN_UNSIGNED);
  auto& unnamed = table.add_column("unnamed", "Unnamed", PERFHOST_COLUMN_UNSIGNED);
  auto& names = table.add_column("file", "File");
  auto& results = table.add_column("result", "Result");
  auto& places = table.add_column("place", "Place");
  for (const auto& counts : quality.files(recording)) {
    const auto& file = recording.catalog().files[counts.file];
    bool is_first = true;
    const auto add = [&](std::string_view result, const std::string& place) {
      samples.add_integer(counts.all);
      unnamed.add_integer(counts.unnamed);
      names.add_text(file.name);
      results.add_text(result);
      places.add_text(printable(place));
      if (std::exchange(is_first, false)) return;
      for (auto* column : {&samples, &unnamed, &names})
        column->set_borrowed_label(column->size() - 1, " ");
    };
    if (file.embedded != nullptr) add("used", "the symbols embedded in the recording");
    const auto search = file.binary ? file.binary->search() : symbols::Search();
    for (const auto& place : search.used) add(file.embedded != nullptr ? "found" : "used", place);
    for (const auto& place : search.tried) add("tried", place);
    if (is_first) add("-", file.path);
  }
  return table;
}

}  // namespace

std::vector<TableBuilder> examine_recording(query::Recording& recording) {
  query::Quality quality;
  while (const auto* batch = recording.next()) quality.count(*batch);
  std::vector<TableBuilder> tables;
  tables.push_back(flaw_table(recording.name(), quality.flaws(recording)));
  tables.push_back(file_table(recording, quality));
  return tables;
}

}  // namespace perfhost::doctor
