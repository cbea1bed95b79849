#include <fmt/format.h>

#include <cmath>

#include "engine/symbols/origin.hpp"
#include "listing.hpp"

namespace perfhost {
namespace {

using annotation::AnnotatedFunction;
using annotation::Line;

class ListingTable {
 public:
  ListingTable(const AnnotatedFunction& function, const AnnotationView& view,
               std::vector<Line> lines)
      : function_(function), view_(view), lines_(std::move(lines)) {}

  TableBuilder build(std::string_view kind) {
    add_facts(kind);
    add_costs();
    if (kind == "instructions") add_instructions();
    if (kind != "instructions" || view_.source) add_places();
    return std::move(table_);
  }

 private:
  void add_column(std::string name, std::string heading, auto value_of) {
    using Value = decltype(value_of(lines_.front()));
    constexpr auto type = std::is_integral_v<Value>         ? PERFHOST_COLUMN_UNSIGNED
                          : std::is_floating_point_v<Value> ? PERFHOST_COLUMN_REAL
                                                            : PERFHOST_COLUMN_TEXT;
    auto& column = table_.add_column(std::move(name), std::move(heading), type);
    for (const auto& line : lines_) {
      if constexpr (type == PERFHOST_COLUMN_UNSIGNED) column.add_integer(value_of(line));
      if constexpr (type == PERFHOST_COLUMN_REAL) column.add_real(value_of(line));
      if constexpr (type == PERFHOST_COLUMN_TEXT) column.add_text(value_of(line));
    }
  }

  void add_facts(std::string_view kind) {
    const auto total = function_.totals.front();
    table_.caption = fmt::format("{} in {}: {} samples of event '{}'\n\n", function_.name,
                                 function_.file_path, total.samples, function_.group->name);
    auto& facts = *(table_.facts = std::make_unique<TableBuilder>());
    facts.add_column("event", "Event").add_text(function_.group->name);
    facts.add_column("dso", "Shared Object")
        .add_text(view_.full_paths ? function_.file_path : function_.file_name);
    facts.add_column("symbol", "Symbol").add_text(function_.name);
    facts.add_column("view", "View").add_text(kind);
    facts.add_column("samples", "Samples", PERFHOST_COLUMN_UNSIGNED).add_integer(total.samples);
    facts.add_column("period", "Period", PERFHOST_COLUMN_UNSIGNED).add_integer(total.period);
  }

  void add_costs() {
    const auto& events = function_.group->event_names;
    for (std::size_t event = 0; event < events.size(); ++event) {
      const auto suffix = events.size() > 1 ? ":" + events[event] : "";
      auto& column =
          table_.add_column("percent" + suffix, "Percent" + suffix, PERFHOST_COLUMN_PERCENT);
      for (const auto& line : lines_) {
        column.add_percent(line.costs.empty()
                               ? std::nan("")
                               : function_.percent(line.costs, event, view_.percent_type));
      }
      const auto cost_of = [&](const Line& line) {
        return line.costs.empty() ? annotation::Cost() : line.costs[event];
      };
      add_column("samples" + suffix, "Samples" + suffix,
                 [&](const Line& line) { return cost_of(line).samples; });
      add_column("period" + suffix, "Period" + suffix,
                 [&](const Line& line) { return cost_of(line).period; });
    }
  }

  void add_instructions() {
    if (function_.has_cycles) {
      add_column("ipc", "IPC", [](const Line& line) {
        return line.instruction->timing.instructions_per_cycle().value_or(std::nan(""));
      });
      add_column("cycles", "Cycles",
                 [](const Line& line) { return line.instruction->cycles.value_or(std::nan("")); });
    }
    // As text, because many readers of JSON would round a kernel's address.
    add_column("address", "Address",
               [](const Line& line) { return fmt::format("{:#x}", line.instruction->address); });
    add_column("offset", "Offset",
               [&](const Line& line) { return line.instruction->address - function_.address; });
    if (view_.raw_bytes) {
      add_column("bytes", "Bytes",
                 [](const Line& line) { return symbols::to_hex(line.instruction->bytes); });
    }
    add_column("instruction", "Instruction",
               [](const Line& line) { return instruction_text(*line.instruction); });
    add_column("target", "Target", [](const Line& line) { return line.instruction->target_name; });
    if (!view_.source) return;
    add_column("inlined", "Inlined",
               [](const Line& line) { return line.instruction->inlined_function; });
  }

  void add_places() {
    add_column("file", "File", [&](const Line& line) -> std::string_view {
      if (line.place.file == nullptr) return "";
      return view_.full_paths ? line.place.file->path() : line.place.file->name();
    });
    add_column("line", "Line", [](const Line& line) { return line.place.line; });
    add_column("source", "Source", [](const Line& line) {
      const auto [file, number] = line.place;
      return file != nullptr ? file->line(number).value_or("") : "";
    });
  }

  const AnnotatedFunction& function_;
  const AnnotationView& view_;
  std::vector<Line> lines_;
  TableBuilder table_;
};

}  // namespace

std::vector<TableBuilder> listing_tables(const AnnotatedFunction& function,
                                         const AnnotationView& view) {
  std::vector<TableBuilder> tables;
  const auto add = [&](std::string_view kind, std::vector<Line> lines) {
    tables.push_back(ListingTable(function, view, std::move(lines)).build(kind));
  };
  if (view.summary) add("summary", view.hottest_lines(function));
  if (view.by_line) {
    add("lines", source_lines(function));
  } else {
    add("instructions", interleaved_lines(function, false));
  }
  return tables;
}

}  // namespace perfhost
