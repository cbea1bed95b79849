#include "change.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>

namespace perfhost::diff {

Method Method::parse(std::string_view typed) {
  const auto text = boost::to_lower_copy(std::string(typed));
  if (text == "delta") return {Kind::delta};
  if (text == "delta-abs") return {Kind::absolute_delta};
  if (text == "ratio") return {Kind::ratio};
  if (text == "cycles") return {Kind::cycles};
  const auto weights =
      text.starts_with("wdiff:") ? split_list(text.substr(6)) : std::vector<std::string>();
  if (weights.size() != 2)
    throw UsageError(
        fmt::format("expected delta, delta-abs, ratio, cycles or wdiff:W1,W2, not '{}'", typed));
  return {Kind::weighted, parse_number<std::int32_t>(weights[0]),
          parse_number<std::int32_t>(weights[1])};
}

double Share::percent() const {
  return whole.period != 0
             ? 100 * static_cast<double>(part.period) / static_cast<double>(whole.period)
             : 0;
}

Weight Share::rest() const {
  // With children, a row's samples are an estimate.
  Weight rest{whole.period - std::min(part.period, whole.period),
              whole.samples - std::min(part.samples, whole.samples)};
  if (rest.period != 0) rest.samples = std::max<std::uint64_t>(rest.samples, 1);
  if (rest.samples == 0) return rest;
  // Rounding must not take the difference below that of equal periods.
  const auto period = static_cast<double>(rest.period);
  rest.squares =
      std::max(whole.squares - part.squares, period * period / static_cast<double>(rest.samples));
  return rest;
}

Change Change::of(const Comparison& comparison, const std::vector<Weight>& row, std::size_t file) {
  return {{row.front(), comparison.wholes.front()}, {row[file], comparison.wholes[file]}};
}

double Change::value(const Method& method) const {
  if (after.whole.samples == 0) return NAN;
  if (method.is_delta()) return after.percent() - before.percent();
  const auto old_period = static_cast<double>(before.part.period);
  const auto new_period = static_cast<double>(after.part.period);
  if (method.kind == Method::Kind::ratio) return old_period != 0 ? new_period / old_period : NAN;
  return new_period * static_cast<double>(method.other_weight) -
         old_period * static_cast<double>(method.baseline_weight);
}

std::string Change::formula(const Method& method) const {
  if (method.kind == Method::Kind::ratio)
    return fmt::format("{} / {}", after.part.period, before.part.period);
  if (method.is_delta()) {
    return fmt::format("({} * 100 / {}) - ({} * 100 / {})", after.part.period, after.whole.period,
                       before.part.period, before.whole.period);
  }
  return fmt::format("({} * {}) - ({} * {})", after.part.period, method.other_weight,
                     before.part.period, method.baseline_weight);
}

// Each sample falls in the row or does not. With equal periods, this is the binomial error.
double Change::noise() const {
  constexpr double deviations = 1.96;
  const auto variance = [](const Share& share) {
    const double percent = share.percent();
    return (std::pow(100 - percent, 2) * share.part.squares +
            std::pow(percent, 2) * share.rest().squares) /
           std::pow(static_cast<double>(share.whole.period), 2);
  };
  return before.whole.samples != 0 && after.whole.samples != 0
             ? deviations * std::sqrt(variance(before) + variance(after))
             : NAN;
}

bool Change::is_within_noise() const {
  return std::abs(after.percent() - before.percent()) <= noise();
}

}  // namespace perfhost::diff
