#include "entry_json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "support/printable.hpp"
#include "system/sysfs.hpp"

namespace perfhost::listing {
namespace {

// Those without a value are left out.
std::string object_of(std::initializer_list<std::pair<const char*, std::string_view>> members) {
  auto object = nlohmann::ordered_json::object();
  for (const auto& [key, value] : members) {
    if (!value.empty()) object[key] = value;
  }
  return printable_json(object.dump(1, '\t', false, nlohmann::json::error_handler_t::replace));
}

std::string_view type_of(const Entry& entry) {
  if (entry.kind == Kind::table) return "Kernel PMU event";
  if (entry.kind == Kind::syntax && !entry.name.starts_with("mem:")) return "Raw event descriptor";
  return label_of(entry);
}

// Only those that perf could parse again.
std::string encoding_of(events::EventCatalog& catalog, const Entry& entry) {
  if (entry.kind != Kind::tracepoint) return entry.pmu.empty() ? "" : entry.encoding;
  auto path = entry.name;
  path[path.find(':')] = '/';
  const auto id = kernel::number_in(fmt::format("{}/events/{}/id", catalog.tracefs().root(), path));
  return id ? fmt::format("tracepoint/config={:#x}/", *id) : "";
}

std::string event_object(events::EventCatalog& catalog, const Entry& entry) {
  const bool has_summary = !entry.summary.empty();
  return object_of({{"Unit", entry.pmu},
                    {"Topic", entry.kind == Kind::tool ? "tool"
                              : entry.topics.empty()   ? ""
                                                       : entry.topics.front()},
                    {"EventName", entry.name},
                    {"EventAlias", entry.alias},
                    {"ScaleUnit", entry.scale_and_unit},
                    {"EventType", type_of(entry)},
                    {"Deprecated", entry.is_deprecated ? "1" : ""},
                    {"BriefDescription", has_summary ? entry.summary : entry.description},
                    {"PublicDescription", has_summary ? entry.description : ""},
                    {"Encoding", encoding_of(catalog, entry)}});
}

std::string metric_object(const Entry& entry, const std::string& group) {
  return object_of({{"MetricGroup", group},
                    {"MetricName", entry.name},
                    {"MetricExpr", entry.encoding},
                    {"ScaleUnit", entry.scale_and_unit},
                    {"BriefDescription", entry.summary},
                    {"PublicDescription", entry.description},
                    {"Unit", entry.pmu}});
}

}  // namespace

std::string entries_as_json(events::EventCatalog& catalog, std::span<const Entry> entries) {
  std::vector<std::string> objects;
  for (const auto& entry : entries) {
    if (entry.kind != Kind::metric) {
      objects.push_back(event_object(catalog, entry));
      continue;
    }
    for (const auto& group : entry.topics.empty() ? std::vector{entry.name} : entry.topics)
      objects.push_back(metric_object(entry, group));
  }
  return fmt::format("[\n{}{}]\n", fmt::join(objects, ",\n"), objects.empty() ? "" : "\n");
}

}  // namespace perfhost::listing
