#include "perfmon.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <nlohmann/json.hpp>
#include <perfhost/plugin.hpp>

#include "json_entry.hpp"
#include "perfmon_formula.hpp"

namespace perfhost::pmu_tables {
namespace {

using nlohmann::json;

// Intel fills every field, with a word for those that do not apply.
json without_blanks(const json& object) {
  auto kept = json::object();
  for (const auto& [field, value] : object.items()) {
    if (value != "na" && value != "null" && value != "tbd") kept[field] = value;
  }
  return kept;
}

// Nothing for a filter that the user would have to fill in.
std::optional<std::string> terms_beyond_fields(const Fields& fields) {
  const auto filter = fields.text("Filter");
  if (boost::istarts_with(filter, "ha_") || boost::istarts_with(filter, "irpfilter")) return {};
  // The second filter register of a caching agent is the upper half of config1.
  if (filter == "Filter1")
    return fmt::format("config1={:#x}", fields.number("FILTER_VALUE").value_or(0) << 32);
  if (const auto mask = fields.first_number("UMask").value_or(0); fields.text("Unit") == "PCU")
    return mask >> 6 != 0 ? fmt::format("occ_sel={}", mask >> 6) : "";
  return fields.flag("Equal") ? "eq=1" : "";
}

// In the form of pmu-events.
std::optional<json> convert_event(const json& original, const std::string& core_pmu) {
  auto event = without_blanks(original);
  const auto given = event;
  const Fields fields(given);
  const auto name = fields.text("EventName");
  const auto terms = terms_beyond_fields(fields);
  // The kernel numbers the free-running counters in a way of its own.
  if (!terms || name.find(':') != std::string::npos || fields.text("CounterType") == "FREERUN")
    return std::nullopt;
  event["Filter"] = *terms;
  // Where there are masks of ports, the extension only repeats them.
  const bool extends = !fields.flag("PortMask") && !fields.flag("FCMask");
  event["UMask"] = fields.first_number("UMask").value_or(0) |
                   (extends ? fields.number("UMaskExt").value_or(0) << 8 : 0);
  if (fields.flag("Precise")) event["PEBS"] = 1;
  const auto unit = fields.text("Unit");
  event["Unit"] = unit.empty() ? core_pmu : name == "UNC_CLOCK.SOCKET" ? "clock" : unit;
  if (unit.empty()) return event;
  event["PerPkg"] = 1;
  if (unit == "PCU") event.erase("UMask");
  if (boost::iequals(fields.text("Counter"), "fixed")) {
    event["EventCode"] = 0xff;
    event.erase("UMask");
  }
  return event;
}

std::optional<json> convert_metric(const json& original, const std::string& core_pmu) {
  const Fields fields(original);
  const auto formula = perfmon_formula(original);
  if (!formula) return std::nullopt;
  auto name = boost::to_lower_copy(fields.text("MetricName"));
  auto groups = fields.text("MetricGroup");
  if (fields.text("Category") == "TMA") {
    if (!name.starts_with("info_") && !name.starts_with("bottleneck_"))
      groups += ";TopdownL" + fields.text("Level");
    name.insert(0, "tma_");  // As Linux's tables have it.
  }
  const auto unit = fields.text("UnitOfMeasure");
  return json{{"MetricName", name},
              {"MetricExpr", *formula},
              {"MetricGroup", groups},
              {"BriefDescription", fields.text("BriefDescription")},
              {"ScaleUnit", unit == "percent" ? "1%" : "1 " + unit},
              {"Unit", core_pmu}};
}

}  // namespace

Entries perfmon_entries(const json& file, const std::string& core_pmu) {
  const bool has_metrics = file.contains("Metrics");
  // Until 2022 a file was a bare array of events.
  const auto& objects = has_metrics               ? file["Metrics"]
                        : file.contains("Events") ? file["Events"]
                                                  : file;
  if (!objects.is_array()) throw Error("it has no array of Events or Metrics");
  Entries entries;
  std::string first_problem;
  for (const auto& object : objects) {
    if (!object.is_object()) throw Error("an entry is not a JSON object");
    try {
      const auto converted = (has_metrics ? convert_metric : convert_event)(object, core_pmu);
      if (!converted) continue;
      const Fields fields(*converted);
      const auto name = boost::to_lower_copy(fields.text("EventName"));
      std::ranges::move(entries_of(fields, name.substr(0, name.find_first_of("._"))),
                        std::back_inserter(entries));
    } catch (const Error& error) {
      // A newer CPU may have a register that we do not know. Its other events still serve.
      if (first_problem.empty()) first_problem = error.what();
    }
  }
  if (entries.empty() && !first_problem.empty()) throw Error(first_problem);
  return entries;
}

}  // namespace perfhost::pmu_tables
