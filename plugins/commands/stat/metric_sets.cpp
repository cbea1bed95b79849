#include "metric_sets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text_scanner.hpp"
#include "system/sysfs.hpp"

namespace perfhost::counting {
namespace {

bool has_alias(events::EventCatalog& catalog, const std::string& pmu, std::string_view name) {
  return std::ranges::any_of(catalog.find_pmus(pmu),
                             [&](const auto* each) { return each->find_alias(name).has_value(); });
}

events::TableMetric share_metric(std::string name, std::string formula) {
  return {.name = std::move(name), .formula = std::move(formula), .unit = "%", .scale = 100};
}

}  // namespace

std::string topdown_group(events::EventCatalog& catalog, int level) {
  constexpr std::string_view prefix = "TopdownL";
  int deepest = 1;  // Without any, the search for that group says why.
  for (const auto& [key, metric] : catalog.tables().metrics) {
    if (catalog.is_other_core_type(metric.pmu)) continue;
    for (const std::string_view group : metric.groups) {
      if (!group.starts_with(prefix)) continue;
      deepest =
          std::max(deepest, static_cast<int>(TextScanner(group.substr(prefix.size())).number()));
    }
  }
  if (level > deepest) {
    throw UsageError(fmt::format("the top-down metrics for this CPU have no level past {}{}",
                                 deepest, catalog.where_to_get_more("metrics")));
  }
  return fmt::format("{}{}", prefix, level != 0 ? level : deepest);
}

std::vector<events::TableMetric> transaction_metrics(events::EventCatalog& catalog) {
  if (!has_alias(catalog, "", "cycles-t"))
    throw Error("--transaction needs Intel's TSX, which this CPU lacks or has turned off");
  // cycles-t are all those in transactions, and cycles-ct those that were not rolled back.
  std::vector metrics = {
      share_metric("tsx_transactional_cycles", R"(d_ratio(cycles\-t, cycles))"),
      share_metric("tsx_aborted_cycles", R"(d_ratio(max(cycles\-t - cycles\-ct, 0), cycles))")};
  metrics.push_back(
      {.name = "tsx_cycles_per_transaction", .formula = R"(d_ratio(cycles\-t, tx\-start))"});
  if (has_alias(catalog, "", "el-start")) {
    metrics.push_back(
        {.name = "tsx_cycles_per_elision", .formula = R"(d_ratio(cycles\-t, el\-start))"});
  }
  return metrics;
}

// The setting is the whole machine's, and would outlive us if we were killed. So it is left alone.
std::vector<events::TableMetric> smi_metrics(events::EventCatalog& catalog) {
  if (!has_alias(catalog, "msr", "smi") || !has_alias(catalog, "msr", "aperf"))
    throw Error("--smi-cost needs the events msr/smi/ and msr/aperf/, which this machine lacks");
  std::vector<events::TableMetric> metrics = {{.name = "smi_num", .formula = "msr@smi@"}};
  const auto setting =
      fmt::format("{}/bus/event_source/devices/{}/freeze_on_smi", catalog.machine().sys_root,
                  catalog.find_pmus("").front()->name());
  if (kernel::number_in(setting) == 1) {
    metrics.push_back(share_metric(
        "smi_cycles", "d_ratio(msr@aperf@ - cycles, msr@aperf@) if msr@smi@ > 0 else 0"));
  } else {
    catalog.host().warn("SMIs are counted, but their share of the cycles needs: echo 1 > " +
                        setting);
  }
  return metrics;
}

}  // namespace perfhost::counting
