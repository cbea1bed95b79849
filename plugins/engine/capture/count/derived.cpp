#include "engine/capture/count/derived.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "engine/events/generic_events.hpp"

namespace perfhost::counts {
namespace {

using events::EventRequest;
using Kind = Derived::Kind;

struct Ratio {
  std::string_view part;
  std::string_view whole;
  Kind kind;
  const char* unit;
};

constexpr auto ratios = std::to_array<Ratio>({
    {"instructions", "cycles", Kind::ratio, "insn per cycle"},
    {"branch-misses", "branches", Kind::percent, "of all branches"},
    {"cache-misses", "cache-references", Kind::percent, "of all cache refs"},
    {"stalled-cycles-frontend", "cycles", Kind::percent, "frontend cycles idle"},
    {"stalled-cycles-backend", "cycles", Kind::percent, "backend cycles idle"},
    {"L1-dcache-load-misses", "L1-dcache-loads", Kind::percent, "of all L1-dcache accesses"},
    {"L1-icache-load-misses", "L1-icache-loads", Kind::percent, "of all L1-icache accesses"},
    {"LLC-load-misses", "LLC-loads", Kind::percent, "of all LL-cache accesses"},
    {"dTLB-load-misses", "dTLB-loads", Kind::percent, "of all dTLB cache accesses"},
    {"iTLB-load-misses", "iTLB-loads", Kind::percent, "of all iTLB cache accesses"},
});

bool is(const EventRequest& event, std::string_view name) {
  const auto& attributes = event.attributes;
  if (!events::is_generic_hardware(attributes)) return false;
  const auto generic = events::find_generic_event(name);
  return generic && generic->attributes.type == attributes.type &&
         generic->attributes.config == events::generic_config(attributes);
}

bool is_clock(const EventRequest& event) {
  return event.attributes.type == PERF_TYPE_SOFTWARE &&
         event.attributes.config <= PERF_COUNT_SW_TASK_CLOCK;
}

// Two counts can be compared only if they cover the same code.
auto scope_of(const EventRequest& event) {
  const auto& each = event.attributes;
  return std::tuple(
      std::string_view(event.cgroup), each.config >> PERF_PMU_TYPE_SHIFT,
      std::array<std::uint64_t, 5>{each.exclude_user, each.exclude_kernel, each.exclude_hv,
                                   each.exclude_idle, each.exclude_host});
}

Derived rate(double per_second) {
  std::string prefix;
  for (const char* larger : {"K", "M", "G"}) {
    if (!(per_second > 1000)) break;
    per_second /= 1000;
    prefix = larger;
  }
  return {Kind::rate, prefix + "/sec", per_second};
}

}  // namespace

std::vector<Derived> derive(std::span<const CountedEvent> events, std::span<const double> counts,
                            std::size_t event, double elapsed_nanoseconds) {
  const auto& own = events[event].request;
  const double count = counts[event];
  // Of several that would do, the nearest is the likeliest to be in the same group.
  const auto count_of = [&](auto is_wanted) {
    std::optional<std::size_t> nearest;
    const auto distance = [&](std::size_t index) {
      return std::max(index, event) - std::min(index, event);
    };
    for (std::size_t index = 0; index < events.size(); ++index) {
      if (!events[index].is_supported() || !is_wanted(events[index].request)) continue;
      if (!nearest || distance(index) < distance(*nearest)) nearest = index;
    }
    return nearest ? std::optional(counts[*nearest]) : std::nullopt;
  };
  const auto peer = [&](std::string_view name) {
    return count_of([&](const EventRequest& other) {
      return is(other, name) && scope_of(other) == scope_of(own);
    });
  };
  const auto over = [](double part, double whole) { return whole != 0 ? part / whole : NAN; };

  if (!events[event].is_supported() || own.tool != events::Tool::none) return {};
  if (is_clock(own)) return {{Kind::rate, "CPUs utilized", over(count, elapsed_nanoseconds)}};
  std::vector<Derived> all;
  for (const auto& [part, whole, kind, unit] : ratios) {
    if (const auto total = is(own, part) ? peer(whole) : std::nullopt) {
      all.push_back({kind, unit, over(count, *total) * (kind == Kind::percent ? 100 : 1)});
    }
  }
  if (is(own, "instructions")) {
    const auto front = peer("stalled-cycles-frontend");
    const auto back = peer("stalled-cycles-backend");
    const double stalled = std::fmax(front.value_or(NAN), back.value_or(NAN));
    if (front || back)
      all.push_back({Kind::ratio, "stalled cycles per insn", over(stalled, count)});
  }
  if (!all.empty()) return all;
  const auto clock = count_of(
      [&](const EventRequest& other) { return is_clock(other) && other.cgroup == own.cgroup; });
  if (!clock) return {};
  if (is(own, "cycles")) return {{Kind::frequency, "GHz", over(count, *clock)}};
  return {rate(1e9 * over(count, *clock))};
}

}  // namespace perfhost::counts
