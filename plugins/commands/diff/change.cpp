#include "change.hpp"

#include <fmt/core.h>

#include <cmath>

namespace perfhost::diff {

Method Method::parse(std::string_view text) {
  if (text == "delta") return {Kind::delta};
  if (text == "delta-abs") return {Kind::absolute_delta};
  if (text == "ratio") return {Kind::ratio};
  const auto weights =
      text.starts_with("wdiff:") ? split_list(text.substr(6)) : std::vector<std::string>();
  if (weights.size() != 2)
    throw UsageError(
        fmt::format("expected delta, delta-abs, ratio or wdiff:W1,W2, not '{}'", text));
  return {Kind::weighted, parse_number<std::int32_t>(weights[0]),
          parse_number<std::int32_t>(weights[1])};
}

double Share::percent() const {
  return whole.period != 0
             ? 100 * static_cast<double>(part.period) / static_cast<double>(whole.period)
             : 0;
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

// Each sample falls in the row or does not, so a share has a binomial error.
double Change::noise() const {
  constexpr double deviations = 1.96;
  const auto variance = [](const Share& share) {
    return share.percent() * (100 - share.percent()) / static_cast<double>(share.whole.samples);
  };
  return before.whole.samples != 0 && after.whole.samples != 0
             ? deviations * std::sqrt(variance(before) + variance(after))
             : NAN;
}

bool Change::is_within_noise() const {
  return std::abs(after.percent() - before.percent()) <= noise();
}

}  // namespace perfhost::diff
