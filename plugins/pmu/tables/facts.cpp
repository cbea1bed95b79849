#include "facts.hpp"

#include <fmt/format.h>
#include <perfhost/pmu.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <perfhost/plugin.hpp>
#include <span>

#include "json_entry.hpp"
#include "map_file.hpp"
#include "text_file.hpp"

namespace perfhost::pmu_tables {
namespace {

Entry event_of(const std::string& line, const std::string& topic) {
  std::vector<std::string> cells;
  boost::split(cells, line, boost::is_any_of("\t"));
  if (cells.size() < 2 || cells[0].empty() || cells[1].empty()) {
    throw Error("a line is a name, a tab and the terms");
  }
  Entry event{.name = cells[0], .definition = cells[1], .category = topic};
  for (const auto& cell : std::span(cells).subspan(2)) {
    if (cell == "precise") {
      event.flags |= PERFHOST_EVENT_PRECISE;
    } else if (cell == "deprecated") {
      event.flags |= PERFHOST_EVENT_DEPRECATED;
    } else if (cell == "per-package") {
      event.flags |= PERFHOST_EVENT_PER_PACKAGE;
    } else if (cell.starts_with("scale=")) {
      read_scale_and_unit(cell.substr(cell.find('=') + 1), event);
    } else if (cell.starts_with("compat=")) {
      check_pattern(event.identifier = cell.substr(cell.find('=') + 1));
      event.device = event.pmu;
    } else if (event.pmu.empty() && cell.find('_') != std::string::npos) {
      event.pmu = cell;
    } else {
      throw Error(fmt::format("'{}' is neither a PMU, a flag, a scale= nor a compat=", cell));
    }
  }
  return event;
}

}  // namespace

Entries read_facts(const std::filesystem::path& file) {
  Entries events;
  std::string topic;
  std::size_t number = 0;
  for (const auto& line : read_lines(file)) {
    ++number;
    if (line.starts_with('[') && line.ends_with(']')) {
      topic = line.substr(1, line.size() - 2);
    } else if (!line.empty()) {
      try {
        events.push_back(event_of(line, topic));
      } catch (const Error& error) {
        throw Error(fmt::format("{}: line {}: {}", file.string(), number, error.what()));
      }
    }
  }
  return events;
}

std::string facts_text(const Entries& entries) {
  std::string text;
  std::string topic;
  for (const auto& entry : entries) {
    if (entry.is_metric) continue;
    if (entry.category != topic) text += fmt::format("[{}]\n", entry.category);
    topic = entry.category;
    text += entry.name + '\t' + entry.definition;
    if (!entry.pmu.empty()) text += '\t' + entry.pmu;
    if ((entry.flags & PERFHOST_EVENT_PRECISE) != 0) text += "\tprecise";
    if ((entry.flags & PERFHOST_EVENT_DEPRECATED) != 0) text += "\tdeprecated";
    if ((entry.flags & PERFHOST_EVENT_PER_PACKAGE) != 0) text += "\tper-package";
    if (entry.scale != 0) text += fmt::format("\tscale={}{}", entry.scale, entry.unit);
    if (!entry.identifier.empty()) text += "\tcompat=" + entry.identifier;
    text += '\n';
  }
  return text;
}

}  // namespace perfhost::pmu_tables
