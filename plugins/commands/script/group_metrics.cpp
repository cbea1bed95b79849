#include "group_metrics.hpp"

#include <fmt/format.h>

#include <cmath>

#include "engine/capture/count/derived.hpp"

namespace perfhost::script {
namespace {

std::string describe_metric(const counts::Derived& metric) {
  using Kind = counts::Derived::Kind;
  const auto value = metric.kind == Kind::ratio     ? fmt::format("{:7.2f} ", metric.value)
                     : metric.kind == Kind::percent ? fmt::format("{:7.2f}%", metric.value)
                                                    : fmt::format("{:8.3f}", metric.value);
  return fmt::format("\tmetric: {} {}\n", value, metric.unit);
}

}  // namespace

GroupMetrics::GroupMetrics(const query::Recording& recording) {
  const auto& events = recording.events();
  for (const auto& [leader, group] : recording.description().groups) {
    if (leader >= events.size() || !events[leader].has(PERF_SAMPLE_READ)) continue;
    auto& members = groups_[leader];
    for (std::size_t id = leader; id < events.size() && members.size() < group.size; ++id)
      members.emplace_back().request.attributes = events[id].attributes;
  }
  if (groups_.empty()) {
    throw Error(
        "the field 'metric' needs the counts of a group: record with such as "
        "-e '{cycles,instructions}:S'");
  }
}

std::vector<std::string> GroupMetrics::lines_after(const model::Batch& batch,
                                                   std::uint32_t row) const {
  const auto& records = batch.details.record;
  const auto after = groups_.upper_bound(batch.event[row]);
  if (after == groups_.begin() || records[row] == nullptr ||
      (row + 1 < batch.count && records[row + 1] == records[row]))
    return {};
  const auto& [leader, members] = *std::prev(after);
  if (batch.event[row] - leader >= members.size()) return {};
  std::vector<double> gains(members.size());
  for (std::uint32_t end = row + 1; end != 0 && records[end - 1] == records[row]; --end) {
    if (const std::size_t member = batch.event[end - 1] - leader; member < gains.size())
      gains[member] = static_cast<double>(batch.period[end - 1]);
  }
  std::vector<std::string> lines;
  for (std::size_t member = 0; member < members.size(); ++member) {
    for (const auto& metric : counts::derive(members, gains, member, 0)) {
      if (!std::isnan(metric.value)) lines.push_back(describe_metric(metric));
    }
  }
  return lines;
}

}  // namespace perfhost::script
