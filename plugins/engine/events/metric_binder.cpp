#include "engine/events/metric_binder.hpp"

#include <fmt/format.h>
#include <perfhost/pmu.h>

#include <cmath>
#include <perfhost/suggest.hpp>

#include "engine/events/event_lookup.hpp"
#include "engine/events/modifiers.hpp"

namespace perfhost::events {
namespace {

constexpr int deepest_recursion = 2000;

class Binder {
 public:
  Binder(EventCatalog& catalog, const std::map<std::string, double>& constants, std::string pmu,
         int placeholder)
      : catalog_(catalog), constants_(constants), pmu_(std::move(pmu)), placeholder_(placeholder) {}

  BoundMetric run(const TableMetric& metric) {
    // The result must be the last step, even if it is one that was bound before.
    const std::size_t result = bind(metric);
    add({Operation::add, {result, add_number(0)}});
    return std::move(bound_);
  }

 private:
  std::size_t bind(const TableMetric& metric) {
    const auto [entry, is_new] = steps_by_metric_.try_emplace(&metric);
    auto& step = entry->second;
    if (step) return *step;
    if (!is_new) throw Error(fmt::format("metric '{}' is defined by itself", metric.name));
    if ((metric.flags & PERFHOST_METRIC_UNGROUPED) != 0) bound_.may_be_grouped = false;
    try {
      const auto formula = parse_formula(metric.formula);
      return step.emplace(bind(formula, formula.size() - 1, metric));
    } catch (const Mistake& mistake) {
      throw Error(fmt::format("metric '{}': {}", metric.name, mistake.shown_in(metric.formula)));
    }
  }

  std::size_t bind(const Formula& formula, std::size_t index, const TableMetric& metric) {
    if (++depth_ > deepest_recursion) {
      throw Error(
          fmt::format("metric '{}' is over {} operations deep", metric.name, deepest_recursion));
    }
    const auto& step = formula[index];
    const std::size_t bound =
        step.operands.empty() ? bind_leaf(step, metric) : bind_operation(formula, step, metric);
    --depth_;
    return bound;
  }

  std::size_t bind_operation(const Formula& formula, const Step& step, const TableMetric& metric) {
    Step bound{step.operation};
    std::array<double, 3> numbers{};
    bool is_constant = true;
    for (const std::size_t operand : step.operands) {
      bound.operands.push_back(bind(formula, operand, metric));
      const auto& value = bound_.formula[bound.operands.back()];
      is_constant = is_constant && value.operation == Operation::number;
      numbers.at(bound.operands.size() - 1) = value.number;
      if (step.operation == Operation::choose && is_constant && !std::isnan(numbers[0])) {
        return bind(formula, step.operands[numbers[0] != 0 ? 1 : 2], metric);
      }
    }
    return is_constant ? add_number(calculate(step.operation, numbers)) : add(std::move(bound));
  }

  std::size_t bind_leaf(const Step& step, const TableMetric& metric) {
    switch (step.operation) {
      case Operation::name:
        // A metric may have the name of the event that it is made from.
        if (const auto* other = find_metric(step.name);
            other != nullptr && (other != &metric || !has_event(step.name))) {
          return bind(*other);
        }
        return add_operand(step.name);
      case Operation::constant:
        return add_number(constant(step.name));
      case Operation::has_event:
        return add_number(has_event(step.name) ? 1 : 0);
      case Operation::source_count:
        return add_number(static_cast<double>(events_of(step.name).size()));
      case Operation::is_cpu:
        return add_number(catalog_.cpu().is_at_least(step.name) ? 1 : 0);
      default:
        return add(step);
    }
  }

  const TableMetric* find_metric(const std::string& name) const {
    const auto [first, last] = catalog_.tables().metrics.equal_range(lower_case(name));
    const TableMetric* found = nullptr;
    for (auto entry = first; entry != last; ++entry) {
      if (found == nullptr || entry->second.pmu == pmu_) found = &entry->second;
    }
    return found;
  }

  double constant(const std::string& name) const {
    if (const auto found = constants_.find(lower_case(name)); found != constants_.end())
      return found->second;
    std::vector<std::string> known;
    known.reserve(constants_.size());
    for (const auto& [each, value] : constants_) known.push_back(each);
    throw Mistake({}, unknown_name_message("constant", name, known));
  }

  bool has_event(const std::string& name) const {
    try {
      return !events_of(name).front().is_absent;
    } catch (const Mistake&) {
      return false;
    }
  }

  std::vector<EventRequest> events_of(const std::string& name) const {
    const auto groups = parse_event_list(name);
    if (groups.size() != 1 || groups.front().has_braces)
      throw Mistake({}, "'" + name + "' is not one event");
    try {
      auto [events, modifiers] = look_up(catalog_, groups.front().events.front());
      if (std::ranges::count(events, pmu_, &EventRequest::pmu) != 0 && !pmu_.empty()) {
        std::erase_if(events, [&](const EventRequest& event) { return event.pmu != pmu_; });
      }
      for (auto& event : events) apply_modifiers(modifiers, "", event);
      return events;
    } catch (const NotOnThisMachine&) {
      return {{.name = name, .is_absent = true}};
    }
  }

  std::size_t add_operand(std::string name) {
    if (const auto mark = name.find('?'); mark != std::string::npos) {
      name.replace(mark, 1, std::to_string(placeholder_));
    }
    auto& operands = bound_.operands;
    if (std::ranges::none_of(operands, [&](const auto& each) { return each.first == name; })) {
      auto events = events_of(name);
      operands.emplace_back(name, std::move(events));
    }
    return add({.operation = Operation::name, .name = std::move(name)});
  }

  std::size_t add_number(double number) { return add({.number = number}); }

  std::size_t add(Step step) {
    bound_.formula.push_back(std::move(step));
    return bound_.formula.size() - 1;
  }

  EventCatalog& catalog_;
  const std::map<std::string, double>& constants_;
  std::string pmu_;
  int placeholder_;
  BoundMetric bound_;
  std::map<const TableMetric*, std::optional<std::size_t>>
      steps_by_metric_;  // Empty while binding.
  int depth_ = 0;
};

}  // namespace

BoundMetric bind_metric(EventCatalog& catalog, const std::map<std::string, double>& constants,
                        const TableMetric& metric, int placeholder) {
  return Binder(catalog, constants, metric.pmu, placeholder).run(metric);
}

}  // namespace perfhost::events
