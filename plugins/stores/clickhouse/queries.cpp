#include "queries.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "database.hpp"
#include "support/label_names.hpp"
#include "support/units.hpp"

namespace perfhost::stores::clickhouse {

namespace {

std::string value_of_label(const std::string& name) {
  if (name == label_names::service || name == "event") return name;
  return fmt::format("label_values[indexOf(label_names, {})]", literal(name));
}

// Each condition starts with AND.
std::string conditions_of(const std::vector<LabelMatch>& matches) {
  std::map<std::pair<std::string, bool>, std::vector<std::string>> values;
  for (const auto& [name, value, is_negated] : matches)
    values[{name, is_negated}].push_back(literal(value));
  std::string conditions;
  for (const auto& [key, list] : values) {
    conditions += fmt::format(" AND {} {} ({})", value_of_label(key.first),
                              key.second ? "NOT IN" : "IN", fmt::join(list, ", "));
  }
  return conditions;
}

// It only saves time, so it may be left out.
std::string condition_on_services(const std::set<std::string>& services) {
  std::vector<LabelMatch> matches;
  matches.reserve(services.size());
  for (const auto& service : services)
    matches.push_back({std::string(label_names::service), service});
  constexpr std::size_t longest_for_url = 4000;
  const auto condition = conditions_of(matches);
  return condition.size() <= longest_for_url ? condition : "";
}

}  // namespace

Queries::Queries(const StoreSelection& selection) : selection_(selection), times_(selection) {}

// One row for each series of each window, however often that was written.
std::string Queries::counted_windows(std::string_view columns) const {
  std::string kept = "event, unit";
  for (const auto& name : selection_.kept_labels) kept += ", " + value_of_label(name);
  return fmt::format(
      "(SELECT any({}) AS grp, {} FROM $db.windows WHERE {}{} GROUP BY id, time, series "
      "SETTINGS distributed_group_by_no_merge = 0) AS counted",
      selection_.keeps_all_labels ? "series" : "cityHash64(" + kept + ")", columns, in_time(),
      conditions_of(selection_.matches));
}

std::string Queries::groups() const {
  return "SELECT grp, any(its_event), any(its_unit), any(names), any(texts), "
         "groupUniqArray(its_service), toUInt32(min(time)), toUInt32(max(its_end)), "
         "uniqExact(id + toUInt32(time)), sum(its_samples), sum(its_period), sum(its_stacks) "
         "FROM " +
         counted_windows(
             "id, time, any(event) AS its_event, any(unit) AS its_unit, any(label_names) AS names, "
             "any(label_values) AS texts, any(service) AS its_service, any(end_time) AS its_end, "
             "any(samples) AS its_samples, any(period) AS its_period, any(stacks) AS its_stacks") +
         " GROUP BY grp";
}

std::string Queries::totals() const {
  return fmt::format(
      "SELECT grp, toUInt64(0), {}, sum(its_samples), sum(its_period) FROM {} GROUP BY grp{}",
      slot_second(),
      counted_windows("time, any(samples) AS its_samples, any(period) AS its_period"), slot_key());
}

std::string Queries::sums(const std::set<std::string>& services, bool merges_copies) const {
  constexpr std::uint32_t hour = 3600;
  return fmt::format(
      "SELECT grp, stack, {}, sum(samples), sum(period) FROM $db.samples AS written{} "
      "GLOBAL ALL INNER JOIN {} ON writer + toUInt32(time) = attempt "
      "WHERE {} AND toStartOfHour(time) >= toDateTime({}) AND toStartOfHour(time) < "
      "toDateTime({}){} "
      "GROUP BY grp, stack{}",
      slot_second(), merges_copies ? " FINAL" : "",
      counted_windows("min(writer) + toUInt32(time) AS attempt"), in_time(),
      times_.from() / hour * hour, times_.until(), condition_on_services(services), slot_key());
}

std::string Queries::described(std::string_view table, std::string_view columns,
                               const std::set<std::string>& services) const {
  return fmt::format(
      "SELECT id, {} FROM $db.{} WHERE day >= toDate({}) AND day <= toDate({}){} "
      "AND id IN wanted LIMIT 1 BY id",
      columns, table, times_.from() / seconds_a_day, (times_.until() - 1) / seconds_a_day,
      condition_on_services(services));
}

std::string Queries::in_time() const {
  return fmt::format("time >= toDateTime({}) AND time < toDateTime({})", times_.from(),
                     times_.until());
}

std::string Queries::slot_key() const {
  if (selection_.slot_width == 0) return {};
  if (selection_.slot_width <= nanoseconds_a_second) return ", time";
  return fmt::format(", toUInt32(intDiv(toUInt64(toUInt64(time) * {} - {}), {}))",
                     nanoseconds_a_second, selection_.from, selection_.slot_width);
}

std::string Queries::slot_second() const {
  return selection_.slot_width == 0 ? "toUInt32(0)" : "toUInt32(min(time))";
}

}  // namespace perfhost::stores::clickhouse
