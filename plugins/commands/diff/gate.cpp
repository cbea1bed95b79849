#include "gate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>

namespace perfhost::diff {
namespace {

// The chance that any row or total of any table fails although none grew by more than the limit.
constexpr double false_alarm_rate = 0.01;

// A sum of periods, as a Poisson count of equal steps with the same mean and variance.
struct Count {
  double steps;
  double step;
};

// The true sum is at least about this.
Count low_count(const Weight& weight) {
  if (weight.period == 0) return {0, 0};
  const auto sum = static_cast<double>(weight.period);
  return {sum * sum / weight.squares, weight.squares / sum};
}

// Or at most about this, with one more sample that chance may have withheld (Fay and Feuer).
Count high_count(const Weight& weight, const Weight& whole) {
  const double missed = std::max({low_count(weight).step, low_count(whole).step, 1.0});
  const double sum = static_cast<double>(weight.period) + missed;
  const double squares = weight.squares + missed * missed;
  return {sum * sum / squares, squares / sum};
}

// The true ratio is below this with a chance of `risk`. For equal periods it is Clopper and
// Pearson's exact bound, so it holds for a handful of samples too.
double least_ratio(Count above, Count below, double risk) {
  if (above.steps == 0) return 0;
  double rest = 0;
  const double part = boost::math::ibeta_inv(above.steps, below.steps, risk, &rest);
  return part * above.step / (rest * below.step);
}

double least_percent(const Weight& part, const Weight& rest, const Weight& whole, double risk) {
  const double odds = least_ratio(low_count(part), high_count(rest, whole), risk);
  return 100 * odds / (1 + odds);
}

double growth_of_ratio(double ratio, const Method& method) {
  const double scale =
      static_cast<double>(method.other_weight) / static_cast<double>(method.baseline_weight);
  return 100 * (ratio * scale - 1);
}

// Infinite for a count that was 0.
double seen_growth(const Change& change, const Method& method) {
  if (method.is_delta()) return change.value(method);
  return growth_of_ratio(static_cast<double>(change.after.part.period) /
                             static_cast<double>(change.before.part.period),
                         method);
}

double least_growth(const Change& change, const Method& method, double risk) {
  const auto& [before, after] = change;
  if (!method.is_delta()) {
    return growth_of_ratio(
        least_ratio(low_count(after.part), high_count(before.part, before.whole), risk), method);
  }
  const double lowest_after = least_percent(after.part, after.rest(), after.whole, risk);
  const double highest_before = 100 - least_percent(before.rest(), before.part, before.whole, risk);
  // The two errors are independent, so they add as squares (Newcombe).
  return change.value(method) -
         std::hypot(after.percent() - lowest_after, highest_before - before.percent());
}

std::string name_of_row(const std::vector<KeyCell>& cells) {
  std::vector<std::string> names(cells.size());
  std::ranges::transform(cells, names.begin(), [](const KeyCell& cell) {
    return cell.text.empty() ? std::to_string(cell.number) : cell.text;
  });
  return fmt::to_string(fmt::join(names, " "));
}

std::string describe(const std::string& subject, double growth, const std::string& event,
                     double limit) {
  return fmt::format("{} grew {} in {}, which is above {}%", subject,
                     std::isinf(growth) ? "from nothing" : fmt::format("by {:.2f}%", growth), event,
                     limit);
}

class Judge {
 public:
  Judge(const Gate& gate, const Method& method, double limit)
      : gate_(gate), method_(method), limit_(limit) {}

  // Each row gets a part of the risk that follows its samples in both files. That says nothing of
  // which file has more, and thousands of tiny rows then cannot blunt the test of a large one.
  void add_rows(const Comparison& comparison, std::size_t file, double risk) {
    const auto samples_of = [&](const std::vector<Weight>& weights) {
      return static_cast<double>(weights.front().samples + weights[file].samples);
    };
    double samples = 0;
    for (const auto& [cells, weights] : comparison.rows) samples += samples_of(weights);
    for (const auto& [cells, weights] : comparison.rows) {
      if (gate_.needs_match && weights.front().samples == 0) continue;
      const auto change = Change::of(comparison, weights, file);
      if (const auto growth = try_change(change, risk * samples_of(weights) / samples))
        regression = describe(name_of_row(cells), *growth, comparison.event, limit_);
    }
  }

  void add_total(const Comparison& comparison, std::size_t file, double risk) {
    if (const auto growth = try_change(Change::of(comparison, comparison.wholes, file), risk))
      regression = describe("the total", *growth, comparison.event, limit_);
  }

  std::string regression;
  std::size_t within_noise = 0;

 private:
  // Gives its growth if it is the worst failure so far.
  std::optional<double> try_change(const Change& change, double risk) {
    const double growth = seen_growth(change, method_);
    if (!(growth > limit_)) return std::nullopt;
    const double sure_growth =
        gate_.allows_for_noise ? least_growth(change, method_, risk) : growth;
    if (!(sure_growth > limit_)) ++within_noise;
    if (!(sure_growth > std::max(limit_, worst_))) return std::nullopt;
    worst_ = sure_growth;
    return growth;
  }

  const Gate& gate_;
  Method method_;
  double limit_;
  double worst_ = 0;
};

}  // namespace

Verdict judge(const Gate& gate, std::span<const Comparison> comparisons) {
  Judge rows(gate, gate.method, gate.limit.value_or(0));
  // A total has no share.
  Judge totals(gate, gate.method.is_delta() ? Method{Method::Kind::ratio} : gate.method,
               gate.total_limit.value_or(0));
  const std::size_t gates = gate.limit && gate.total_limit ? 2 : 1;
  for (const auto& comparison : comparisons) {
    const std::size_t files = comparison.wholes.size();
    const double risk =
        false_alarm_rate / static_cast<double>(gates * comparisons.size() * (files - 1));
    for (std::size_t file = 1; file < files; ++file) {
      if (gate.limit) rows.add_rows(comparison, file, risk);
      if (gate.total_limit) totals.add_total(comparison, file, risk);
    }
  }
  const auto* joint = totals.regression.empty() || rows.regression.empty() ? "" : ", and ";
  return {totals.regression + joint + rows.regression, rows.within_noise, totals.within_noise != 0};
}

}  // namespace perfhost::diff
