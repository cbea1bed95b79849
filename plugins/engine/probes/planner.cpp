#include "engine/probes/planner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <perfhost/plugin.hpp>
#include <set>

#include "engine/probes/description.hpp"
#include "engine/probes/markers.hpp"
#include "engine/probes/refusal.hpp"
#include "engine/probes/storage.hpp"
#include "system/sysfs.hpp"

namespace perfhost::probes {
namespace {

// A probe before its event has a final name.
struct Draft {
  Place place;
  std::string group;
  std::string name;
  std::vector<Fetch> fetches;
  std::string semaphore;
};

// Leaves room for a suffix such as "__return_12".
std::string event_name_from(std::string_view text) {
  const auto name = identifier_from(text);
  constexpr std::size_t room = longest_event_name - 12;
  return name.size() <= room ? name : identifier_from(name.substr(name.size() - room + 1));
}

// As in perf, so that one name serves for a function's entry and its return.
std::string named_event(const Request& request) {
  constexpr std::string_view suffix = "__return";
  if (!request.point.on_return || request.event.ends_with(suffix)) return request.event;
  if (request.event.size() + suffix.size() > longest_event_name) {
    throw UsageError(
        fmt::format("'{}' leaves no room for '{}': an event's name has at most {} bytes",
                    request.event, suffix, longest_event_name));
  }
  return request.event + std::string(suffix);
}

std::string default_group(const Program& program) {
  if (program.is_kernel()) return "probe";
  const auto file = program.name().substr(program.name().rfind('/') + 1);
  return identifier_from("probe_" + file.substr(0, file.find_first_of(".-")))
      .substr(0, longest_event_name);
}

void add_variable_set(Program& program, const Argument& set, Draft& draft) {
  const auto reach = set.expression == "$params" ? Reach::parameters : Reach::locals;
  for (const auto& variable : variables_at(draft.place, reach)) {
    const std::string name(variable.name());
    try {
      draft.fetches.push_back(fetch_variable(program, draft.place, {name, "", name}));
    } catch (const Unreadable&) {
      continue;  // The set is of those that can be read.
    }
  }
}

// A variable that only some places have is left out of the others, rather than made up.
void add_argument(Program& program, const Argument& argument, const Search& search,
                  std::vector<Draft>& drafts) {
  if (!argument.is_raw()) program.require_sources("variables");
  std::vector<std::string> failures;
  for (auto& draft : drafts) {
    try {
      if (argument.is_raw()) {
        draft.fetches.push_back({argument.name, argument.expression, argument.type});
      } else if (argument.is_variable_set()) {
        add_variable_set(program, argument, draft);
      } else {
        draft.fetches.push_back(fetch_variable(program, draft.place, argument));
      }
    } catch (const Unreadable& reason) {
      failures.push_back(fmt::format("at {}: '{}' {}", offset_text(program, draft.place.address),
                                     argument.expression, reason.what()));
    }
  }
  if (failures.size() == drafts.size()) {
    throw Refusal(Refusal::Cause::no_variable, argument.expression,
                  failures.front() + ". -V shows what can be read");
  }
  for (const auto& failure : failures) search.warn(failure + ", so that place is another event");
}

std::vector<Draft> draft_places(Program& program, const Request& request, Search search) {
  const auto& point = request.point;
  search.for_variables = !std::ranges::all_of(request.arguments, &Argument::is_raw);
  const auto suffix = point.on_return ? "__return"
                      : point.line.value_or(0) != 0 && !point.function.empty()
                          ? fmt::format("_L{}", *point.line)
                          : "";
  // The name that was asked for holds the copies and overloads together.
  const bool is_named = !point.function.empty() && !kernel::is_glob(point.function);
  std::vector<Draft> drafts;
  for (auto& place : find_places(program, point, search)) {
    auto name = event_name_from(is_named ? point.function : place.function) + suffix;
    drafts.push_back({std::move(place), default_group(program), std::move(name)});
  }
  return drafts;
}

Draft draft_marker(Program& program, const Marker& marker, const Search& search) {
  auto* sources = program.sources();
  Draft draft{{.address = marker.address,
               .scopes = sources != nullptr ? sources->scopes_at(marker.address) : Scopes()},
              event_name_from("sdt_" + marker.provider),
              event_name_from(marker.name)};
  if (const auto offset = program.offset_of(marker.semaphore); offset && marker.semaphore != 0) {
    draft.semaphore = fmt::format("({:#x})", *offset);
  }
  if (has_ambiguous_semaphore(program, marker)) {
    search.warn(
        fmt::format("{} may never fire, since the kernel can miss its semaphore: link with -z "
                    "separate-loadable-segments",
                    draft.name));
  }
  for (std::size_t index = 0; index < marker.operands.size(); ++index) {
    if (auto fetch = fetch_operand(program, marker, index)) {
      draft.fetches.push_back(std::move(*fetch));
    } else {
      search.warn(fmt::format("argument {} of {} is left out: a probe cannot read it", index + 1,
                              draft.name));
    }
  }
  return draft;
}

std::vector<Draft> draft_markers(Program& program, const Point& point, const Search& search) {
  if (program.is_kernel()) throw UsageError("a marker needs the program that has it: use -x");
  std::vector<Draft> drafts;
  for (const auto& marker : read_markers(program)) {
    if (kernel::matches_glob(point.provider, marker.provider) &&
        kernel::matches_glob(point.marker, marker.name)) {
      drafts.push_back(draft_marker(program, marker, search));
    }
  }
  if (drafts.empty()) {
    throw Refusal(
        Refusal::Cause::no_place, point.text,
        fmt::format("{} has no marker {}: -F '%*' lists them", program.name(), point.text));
  }
  return drafts;
}

std::vector<Fetch> with_sign_bits(const std::vector<Fetch>& fetches) {
  std::vector<Fetch> all;
  for (const auto& fetch : fetches) {
    all.push_back(fetch);
    if (!fetch.sign_name.empty()) all.push_back({fetch.sign_name, fetch.source, fetch.sign_type});
  }
  return all;
}

// The kernel refuses two fields of one name, as "a->x b->x" would give.
void number_repeated_names(std::vector<Fetch>& fetches) {
  std::map<std::string, int> uses;
  for (auto& fetch : fetches) {
    const int earlier = fetch.name.empty() ? 0 : uses[fetch.name]++;
    if (earlier != 0) fetch.name += fmt::format("_{}", earlier);
  }
}

// The places of one event must agree on this.
std::string signature_of(const Draft& draft) {
  auto signature = draft.group + ":" + draft.name;
  for (const auto& fetch : draft.fetches)
    signature += fmt::format(" {}:{}", fetch.name, fetch.type);
  return signature;
}

}  // namespace

void Planner::add(Program& program, const Request& request) {
  const auto& point = request.point;
  auto drafts = point.marker.empty() ? draft_places(program, request, settings_.search)
                                     : draft_markers(program, point, settings_.search);
  if (drafts.size() > settings_.most_places) {
    throw Error(fmt::format("'{}' is at {} places, and --max-probes allows {}", point.text,
                            drafts.size(), settings_.most_places));
  }
  for (const auto& argument : request.arguments) {
    add_argument(program, argument, settings_.search, drafts);
  }
  // The places with the most arguments get the plain name.
  std::ranges::stable_sort(drafts, std::greater(),
                           [](const Draft& each) { return each.fetches.size(); });
  std::map<std::string, std::string> events;  // By signature.
  std::set<std::string> used;
  for (auto& draft : drafts) {
    if (!request.group.empty()) draft.group = request.group;
    if (!request.event.empty()) draft.name = named_event(request);
    draft.fetches = with_sign_bits(draft.fetches);
    number_repeated_names(draft.fetches);
    kernel::Probe probe{program.kind(), point.on_return, draft.group, draft.name,
                        program.place_of(draft.place.address) + draft.semaphore};
    for (const auto& fetch : draft.fetches) probe.arguments.push_back(fetch.text());
    auto& name = events[signature_of(draft)];
    if (name.empty()) name = free_name(probe, !used.insert(probe.event()).second);
    probe.name = name;
    auto description = describe(probe, program, draft.place);
    probes_.push_back({std::move(probe), std::move(description), request.text});
  }
}

std::string Planner::free_name(const kernel::Probe& probe, bool may_rename) const {
  auto name = probe.name;
  for (int number = 1;; ++number) {
    const bool is_planned = std::ranges::any_of(probes_, [&](const PlannedProbe& each) {
      return each.probe.group == probe.group && each.probe.name == name;
    });
    if (!is_planned && !settings_.is_taken(probe.group, name)) return name;
    if (!may_rename && !is_planned && !settings_.renames) {
      throw Refusal(Refusal::Cause::name_taken, name,
                    fmt::format("the event {} exists: remove it with -d, name another with "
                                "NAME=, or add a numbered one with -f",
                                probe.event()));
    }
    name = fmt::format("{}_{}", probe.name, number);
  }
}

}  // namespace perfhost::probes
