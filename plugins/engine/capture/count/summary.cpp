#include "engine/capture/count/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/capture/count/derived.hpp"

namespace perfhost::counts {
namespace {

using kernel::Reading;

const CpuAddress& address_of(const Setup& setup, int cpu) {
  static const CpuAddress unknown;
  const auto found = setup.topology.find(cpu);
  return found != setup.topology.end() ? found->second : unknown;
}

// Its level and its first CPU. A small core may lack a level, and then has the one before.
std::pair<int, int> cache_of(const CpuAddress& address, int level) {
  const auto beyond = address.caches.upper_bound(level);
  return beyond == address.caches.begin() ? std::pair(0, -1)
                                          : std::pair<int, int>(*std::prev(beyond));
}

// "cpu_atom/cycles/u" is "cycles:u".
std::string without_kind_of_core(const std::string& name) {
  const std::size_t first = name.find('/');
  const std::size_t last = name.rfind('/');
  if (first == last) return name;
  const auto terms = name.substr(first + 1, last - first - 1);
  if (terms.find_first_of("=,") != std::string::npos) return "cpu" + name.substr(first);
  return last + 1 == name.size() ? terms : terms + ":" + name.substr(last + 1);
}

std::vector<double> without_gaps(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return values;
}

double mean_of(const std::vector<double>& counts) {
  const auto values = without_gaps(counts);
  return values.empty() ? NAN : Spread::of(values).mean;
}

}  // namespace

Spread Spread::of(std::span<const double> values) {
  if (values.empty()) return {};
  const auto count = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, count > 1 ? std::sqrt(squares / (count - 1) / count) : 0};
}

Summary::PlaceKey Summary::enter_place(const Setup& setup, kernel::Site site,
                                       Aggregation aggregation) {
  const auto enter = [this](PlaceKey key, std::string name) {
    places_.try_emplace(key, Place{std::move(name)});
    return key;
  };
  const auto& address = address_of(setup, site.cpu);
  const auto& [socket, die, core, node, cluster, caches] = address;
  switch (aggregation) {
    case Aggregation::cpu:
      return enter({site.cpu}, fmt::format("CPU{}", site.cpu));
    case Aggregation::core:
      // With `percore`, these follow the CPUs.
      return enter({INT_MAX, socket, die, cluster, core},
                   fmt::format("S{}-D{}-C{}", socket, die, core));
    case Aggregation::cache: {
      const auto [level, first] = cache_of(address, settings_.cache_level);
      return enter({socket, die, level, first},
                   fmt::format("S{}-D{}-L{}-ID{}", socket, die, level, first));
    }
    case Aggregation::cluster:
      return enter({socket, die, cluster}, fmt::format("S{}-D{}-CLS{}", socket, die, cluster));
    case Aggregation::die:
      return enter({socket, die}, fmt::format("S{}-D{}", socket, die));
    case Aggregation::socket:
      return enter({socket}, fmt::format("S{}", socket));
    case Aggregation::node:
      return enter({node}, fmt::format("N{}", node));
    case Aggregation::thread: {
      const auto name = setup.thread_names.find(site.tid);
      return enter(
          {site.tid},
          fmt::format("{}-{}", name != setup.thread_names.end() ? name->second : "", site.tid));
    }
    default:
      return enter({}, "");
  }
}

// Those that a site's count is added to.
std::vector<Summary::PlaceKey> Summary::enter_places(const Setup& setup, const CountedEvent& event,
                                                     kernel::Site site) {
  if (!event.request.per_core || settings_.aggregation != Aggregation::cpu)
    return {enter_place(setup, site, settings_.aggregation)};
  if (!settings_.repeats_core_sums) return {enter_place(setup, site, Aggregation::core)};
  const auto core_of = [&](int cpu) {
    const auto& address = address_of(setup, cpu);
    return std::array{address.socket, address.die, address.cluster, address.core};
  };
  std::vector<PlaceKey> threads;
  for (const auto& other : event.sites) {
    if (other.tid == site.tid && core_of(other.cpu) == core_of(site.cpu))
      threads.push_back(enter_place(setup, other, Aggregation::cpu));
  }
  return threads;
}

std::string Summary::name_of(const events::EventRequest& event) const {
  return settings_.merges_cores && event.is_for_one_kind ? without_kind_of_core(event.name)
                                                         : event.name;
}

void Summary::add_run(const Setup& setup, const Round& round) {
  events_ = setup.events;
  elapsed_.push_back(static_cast<double>(round.elapsed.count()));
  for (std::size_t event = 0; event < events_.size(); ++event) {
    const auto& [request, sites, why_unsupported] = events_[event];
    std::map<PlaceKey, Reading> totals;
    std::set<std::pair<int, int>> packages;
    for (std::size_t site = 0; site < sites.size(); ++site) {
      const auto& address = address_of(setup, sites[site].cpu);
      if (request.per_package && !packages.emplace(address.socket, address.die).second) continue;
      const auto& reading = round.readings[event][site];
      for (const auto& key : enter_places(setup, events_[event], sites[site])) {
        places_[key].cells[event].cpus.insert(sites[site].cpu);
        auto& total = totals[key];
        total = {total.value + reading.value, total.enabled + reading.enabled,
                 total.running + reading.running};
      }
    }
    for (const auto& [key, total] : totals) {
      auto& cell = places_[key].cells[event];
      cell.enabled += total.enabled;
      cell.running += total.running;
      auto count = static_cast<double>(total.value);
      if (settings_.scales && total.running != 0 && total.running < total.enabled) {
        count = std::round(count * static_cast<double>(total.enabled) /
                           static_cast<double>(total.running));
      }
      cell.counts.resize(elapsed_.size(), NAN);
      // The kernel may count for the root cgroup without keeping its time.
      if (total.running != 0 || total.value != 0) cell.counts.back() = count;
    }
  }
  if (places_.empty()) places_[{}];
}

std::vector<std::vector<std::size_t>> Summary::rows() const {
  std::vector<std::vector<std::size_t>> all;
  for (std::size_t event = 0; event < events_.size(); ++event) {
    const auto& own = events_[event].request;
    const auto is_like = [&](std::size_t index) {
      const auto& other = events_[index].request;
      return name_of(other) == name_of(own) && other.cgroup == own.cgroup &&
             (other.attributes.type != own.attributes.type || other.pmu != own.pmu ||
              other.name != own.name);
    };
    const bool merges = settings_.merges || (settings_.merges_cores && own.is_for_one_kind);
    const auto row = std::ranges::find_if(
        all, [&](const auto& each) { return merges && std::ranges::all_of(each, is_like); });
    (row != all.end() ? *row : all.emplace_back()).push_back(event);
  }
  return all;
}

std::vector<double> Summary::means_in(const Place& place) const {
  std::vector<double> means(events_.size(), NAN);
  for (const auto& [event, cell] : place.cells) means[event] = mean_of(cell.counts);
  // A tool's time is shown in the first place, but holds for all.
  for (const auto& [event, cell] : places_.begin()->second.cells) {
    if (events_[event].request.tool != events::Tool::none) means[event] = mean_of(cell.counts);
  }
  return means;
}

std::optional<Line> Summary::line_of(const Place& place, std::span<const std::size_t> row) const {
  const auto& request = events_[row.front()].request;
  Line line{.name = name_of(request),
            .unit = request.unit,
            .cgroup = request.cgroup,
            .is_whole_number = request.scale == std::floor(request.scale)};
  if (!settings_.merges && request.is_uncore && !line.name.starts_with(request.pmu + '/'))
    line.name += " [" + request.pmu + "]";
  Cell sum{std::vector<double>(elapsed_.size(), NAN)};
  for (const std::size_t event : row) {
    const auto cell = place.cells.find(event);
    if (cell == place.cells.end()) continue;
    const auto& [counts, enabled, running, cpus] = cell->second;
    for (std::size_t run = 0; run < counts.size(); ++run) {
      sum.counts[run] =
          std::isnan(sum.counts[run]) ? counts[run] : sum.counts[run] + std::fmax(counts[run], 0);
    }
    sum.enabled += enabled;
    sum.running += running;
    sum.cpus.insert(cpus.begin(), cpus.end());
  }
  line.cpu_count = static_cast<int>(sum.cpus.size());
  if (std::ranges::none_of(row, [&](std::size_t event) { return events_[event].is_supported(); })) {
    line.state = Line::State::not_supported;
    return settings_.hides_idle ? std::nullopt : std::optional(line);
  }
  if (sum.cpus.empty() && settings_.aggregation != Aggregation::whole) return std::nullopt;
  const auto spread = Spread::of(without_gaps(sum.counts));
  line.state = !std::isnan(mean_of(sum.counts)) ? Line::State::counted : Line::State::not_counted;
  line.value = spread.mean * request.scale;
  line.running = sum.running / elapsed_.size();
  if (sum.running < sum.enabled) {
    line.percent_running =
        100 * static_cast<double>(sum.running) / static_cast<double>(sum.enabled);
  }
  if (elapsed_.size() > 1) line.percent_deviation = spread.percent();
  if (settings_.hides_idle && line.value == 0) return std::nullopt;
  return line;
}

Derived Summary::evaluate(const events::Metric& metric, std::span<const double> means) const {
  bool is_supported = true;
  const double value = events::evaluate(metric.formula, [&](const events::Step& step) {
    const auto& operand = metric.operands.at(step.name);
    std::vector<double> counts;
    for (const std::size_t event : operand) {
      // Formulas take the tools' times in seconds, and other events as plain counts.
      counts.push_back(means[event] *
                       (events_[event].request.tool != events::Tool::none ? 1e-9 : 1));
    }
    is_supported = is_supported && std::ranges::any_of(operand, [&](std::size_t event) {
                     return events_[event].is_supported();
                   });
    counts = without_gaps(std::move(counts));
    return counts.empty() ? NAN : std::reduce(counts.begin(), counts.end());
  });
  return {Derived::Kind::requested,
          metric.unit.empty() ? metric.name : metric.unit + "  " + metric.name,
          value * metric.scale, is_supported};
}

void Summary::add_metrics(Section& section, const Place& place,
                          std::span<const std::vector<std::size_t>> rows) const {
  const auto means = means_in(place);
  // The first event of a row stands for all of it, on both sides of a ratio.
  auto merged = means;
  for (const auto& line : section.lines) {
    const std::size_t first = rows[line.row].front();
    merged[first] =
        line.state == Line::State::counted ? line.value / events_[first].request.scale : NAN;
  }
  for (auto& line : section.lines) {
    const auto& row = rows[line.row];
    for (const auto& metric : metrics_) {
      if (std::ranges::count(row, metric.anchor) != 0)
        line.derived.push_back(evaluate(metric, means));
    }
    if (line.derived.empty())
      line.derived = derive(events_, merged, row.front(), Spread::of(elapsed_).mean);
  }
}

Sheet Summary::sheet() const {
  Sheet sheet{settings_.aggregation};
  const auto all_rows = rows();
  for (const auto& [key, place] : places_) {
    Section section{place.name};
    for (std::size_t index = 0; index < all_rows.size(); ++index) {
      if (auto line = line_of(place, all_rows[index]))
        section.lines.emplace_back(std::move(*line)).row = index;
    }
    add_metrics(section, place, all_rows);
    if (!section.lines.empty()) sheet.sections.push_back(std::move(section));
  }
  return sheet;
}

}  // namespace perfhost::counts
