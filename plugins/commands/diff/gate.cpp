#include "gate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>

namespace perfhost::diff {
namespace {

// The chance that any row of any table fails although none grew by more than the limit.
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

std::string describe(const std::vector<KeyCell>& cells, double growth, const std::string& event,
                     double limit) {
  std::vector<std::string> names(cells.size());
  std::ranges::transform(cells, names.begin(), [](const KeyCell& cell) {
    return cell.text.empty() ? std::to_string(cell.number) : cell.text;
  });
  return fmt::format("{} grew {} in {}, which is above {}%", fmt::join(names, " "),
                     std::isinf(growth) ? "from nothing" : fmt::format("by {:.2f}%", growth), event,
                     limit);
}

class Judge {
 public:
  explicit Judge(const Gate& gate) : gate_(gate) {}

  // Each row gets a part of the risk that follows its samples in both files. That says nothing of
  // which file has more, and thousands of tiny rows then cannot blunt the test of a large one.
  void add(const Comparison& comparison, std::size_t file, double risk) {
    const auto samples_of = [&](const std::vector<Weight>& weights) {
      return static_cast<double>(weights.front().samples + weights[file].samples);
    };
    double samples = 0;
    for (const auto& [cells, weights] : comparison.rows) samples += samples_of(weights);
    for (const auto& [cells, weights] : comparison.rows) {
      const auto change = Change::of(comparison, weights, file);
      const double growth = seen_growth(change, gate_.method);
      if (!(growth > gate_.limit) || (gate_.needs_match && weights.front().samples == 0)) continue;
      const double sure_growth =
          gate_.allows_for_noise
              ? least_growth(change, gate_.method, risk * samples_of(weights) / samples)
              : growth;
      if (!(sure_growth > gate_.limit)) {
        ++verdict_.within_noise;
      } else if (sure_growth > worst_) {
        worst_ = sure_growth;
        verdict_.regression = describe(cells, growth, comparison.event, gate_.limit);
      }
    }
  }

  const Verdict& verdict() const { return verdict_; }

 private:
  const Gate& gate_;
  Verdict verdict_;
  double worst_ = 0;
};

}  // namespace

Verdict judge(const Gate& gate, std::span<const Comparison> comparisons) {
  Judge all(gate);
  for (const auto& comparison : comparisons) {
    const std::size_t files = comparison.wholes.size();
    const auto tests = static_cast<double>(comparisons.size() * (files - 1));
    for (std::size_t file = 1; file < files; ++file)
      all.add(comparison, file, false_alarm_rate / tests);
  }
  return all.verdict();
}

}  // namespace perfhost::diff
