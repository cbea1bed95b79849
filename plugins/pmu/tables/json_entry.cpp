#include "json_entry.hpp"

#include <fmt/format.h>
#include <perfhost/pmu.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>
#include <perfhost/plugin.hpp>

#include "encoding.hpp"
#include "map_file.hpp"

namespace perfhost::pmu_tables {
namespace {

struct Unit {
  std::string_view name;
  std::string_view pmu;
};

constexpr auto renamed_units = std::to_array<Unit>({
    {"", ""},
    {"cpu", ""},
    {"core", ""},
    {"cbo", "uncore_cbox"},
    {"sbo", "uncore_sbox"},
    {"qpi ll", "uncore_qpi"},
    {"upi ll", "uncore_upi"},
    {"imph-u", "uncore_arb"},
    {"l3pmc", "amd_l3"},
    {"dfpmc", "amd_df"},
    {"umcpmc", "amd_umc"},
    {"cpu-m-cf", "cpum_cf"},
    {"cpu-m-sf", "cpum_sf"},
    {"pai-crypto", "pai_crypto"},
    {"pai-ext", "pai_ext"},
});

// A unit that starts so is a name in sysfs already.
constexpr auto sysfs_prefixes = std::to_array<std::string_view>(
    {"uncore_", "cpu_", "amd_", "arm_", "ali_", "hisi_", "hv_", "imx8_", "imx9_"});

std::string pmu_of(const Fields& fields) {
  auto unit = boost::to_lower_copy(fields.text("Unit"));
  const auto* renamed = std::ranges::find(renamed_units, unit, &Unit::name);
  if (renamed != renamed_units.end()) return std::string(renamed->pmu);
  const auto starts_unit = [&](std::string_view prefix) { return unit.starts_with(prefix); };
  return std::ranges::any_of(sysfs_prefixes, starts_unit) ? unit : "uncore_" + unit;
}

Entry shared_part(const Fields& fields) {
  Entry entry{.pmu = pmu_of(fields),
              .summary = fields.text("BriefDescription"),
              .description = fields.text("PublicDescription"),
              .identifier = fields.text("Compat")};
  if (entry.description == entry.summary) entry.description.clear();
  if (!entry.identifier.empty()) {
    check_pattern(entry.identifier);
    entry.device = entry.pmu;
  }
  read_scale_and_unit(fields.text("ScaleUnit"), entry);
  return entry;
}

std::uint32_t access_flags(const std::string& accesses) {
  if (accesses.empty()) return 0;
  if (accesses == "load") return PERFHOST_EVENT_SAMPLES_LOADS;
  if (accesses == "store") return PERFHOST_EVENT_SAMPLES_STORES;
  if (accesses == "load,store") return PERFHOST_EVENT_SAMPLES_LOADS | PERFHOST_EVENT_SAMPLES_STORES;
  throw Error("MemoryAccess is '" + accesses + "', and not 'load', 'store' or 'load,store'");
}

Entry event_of(const Fields& fields, const std::string& name, const std::string& topic) {
  if (name.find_first_of(" \t\r\n,/{}") != std::string::npos) {
    throw Error("an event's name cannot hold a blank, a comma, a slash or a brace");
  }
  auto event = shared_part(fields);
  event.name = boost::to_lower_copy(name);
  event.definition = terms_of(fields, event.name, is_core(event.pmu));
  event.category = topic;
  if (fields.flag("PerPkg")) event.flags |= PERFHOST_EVENT_PER_PACKAGE;
  if (fields.flag("Deprecated")) event.flags |= PERFHOST_EVENT_DEPRECATED;
  if (fields.flag("PEBS")) event.flags |= PERFHOST_EVENT_PRECISE;
  event.flags |= access_flags(fields.text("MemoryAccess"));
  return event;
}

Entry metric_of(const Fields& fields, const std::string& name) {
  auto metric = shared_part(fields);
  metric.is_metric = true;
  metric.name = name;
  if (!is_core(metric.pmu)) metric.pmu.clear();
  metric.definition = fields.text("MetricExpr");
  if (metric.definition.empty()) throw Error("it has no MetricExpr");
  metric.category = fields.text("MetricGroup");
  // Some constraints hold only with SMT or the NMI watchdog. No group is safe in every case.
  const auto constraint = fields.text("MetricConstraint");
  if (constraint.starts_with("NO_GROUP_EVENTS") || constraint == "NO_NMI_WATCHDOG") {
    metric.flags |= PERFHOST_METRIC_UNGROUPED;
  }
  return metric;
}

}  // namespace

void read_scale_and_unit(const std::string& text, Entry& entry) {
  if (text.empty()) return;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), entry.scale);
  entry.unit = boost::trim_copy(text.substr(result.ptr - text.data()));
  if (result.ec != std::errc() || !std::isnormal(entry.scale) || entry.unit.starts_with(',')) {
    throw Error(
        fmt::format("ScaleUnit is '{:.80}', which is not a number and a unit, as in 0.5MiB", text));
  }
}

Entries entries_of(const Fields& fields, const std::string& topic) {
  Entries entries;
  if (const auto name = fields.text("EventName"); !name.empty()) {
    entries.push_back(event_of(fields, name, topic));
  }
  if (const auto name = fields.text("MetricName"); !name.empty()) {
    entries.push_back(metric_of(fields, name));
  }
  // Intel's counter.json tells how many counters each unit has, and defines nothing.
  if (entries.empty() && fields.text("CountersNumGeneric").empty()) {
    throw Error("it has no EventName, MetricName or ArchStdEvent");
  }
  return entries;
}

}  // namespace perfhost::pmu_tables
