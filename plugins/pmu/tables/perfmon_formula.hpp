#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

namespace perfhost::pmu_tables {

// A perfmon metric's Formula as a MetricExpr, with its aliases replaced. Nothing if it needs what
// `stat` cannot measure, such as the latency of retirement.
std::optional<std::string> perfmon_formula(const nlohmann::json& metric);

}  // namespace perfhost::pmu_tables
