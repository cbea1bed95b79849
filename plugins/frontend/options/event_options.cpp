#include "frontend/options/event_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/events/event_parser.hpp"
#include "support/text_scanner.hpp"

namespace perfhost::frontend {
namespace {

void add_filter(std::span<events::EventRequest> events, const std::string& filter) {
  bool is_used = false;
  for (auto& event : events) {
    if (event.attributes.type != PERF_TYPE_TRACEPOINT) continue;
    event.filter =
        event.filter.empty() ? filter : fmt::format("({}) && ({})", event.filter, filter);
    is_used = true;
  }
  if (!is_used) throw UsageError("--filter must follow an -e that names a tracepoint");
}

// One name serves all the events. Of several, each serves one, and an empty one skips it.
void add_cgroups(std::span<events::EventRequest> events, const std::string& list) {
  TextScanner names(list);
  const bool is_one = list.find(',') == std::string::npos;
  for (auto& event : events) event.cgroup = is_one ? list : names.until(',');
  if (!is_one && !names.done())
    throw UsageError("-G names more cgroups than there are events before it");
}

}  // namespace

void EventOptions::declare_one(Options& options, Kind kind, std::string_view names,
                               std::string value, std::string help) {
  options.on_value(names, std::move(value), std::move(help), [this, kind](std::string_view text) {
    uses_.push_back({kind, std::string(text)});
  });
}

void EventOptions::declare(Options& options, std::string help) {
  declare_one(options, Kind::events, "event,e", "EVENT[,...]", std::move(help));
  declare_one(options, Kind::pfm_events, "pfm-events", "EVENT[,...]",
              "Events as libpfm4 names them");
  declare_one(options, Kind::filter, "filter", "FILTER",
              "A condition on the fields of the tracepoints just named");
  options.flag("all-user", all_user_, "Measure every event in user space alone");
  options.flag("all-kernel", all_kernel_, "Measure every event in the kernel alone");
}

void EventOptions::declare_cgroups(Options& options) {
  declare_one(options, Kind::cgroups, "cgroup,G", "NAME[,...]",
              "Measure the events just named in this cgroup, or each in its own");
}

std::vector<events::EventRequest> EventOptions::resolve(events::EventCatalog& catalog) const {
  std::vector<events::EventRequest> events;
  std::size_t latest = 0;
  std::size_t without_cgroup = 0;
  for (const auto& [kind, text] : uses_) {
    if (kind == Kind::filter) {
      add_filter(std::span(events).subspan(latest), text);
    } else if (kind == Kind::cgroups) {
      add_cgroups(std::span(events).subspan(std::exchange(without_cgroup, events.size())), text);
    } else {
      latest = events.size();
      std::ranges::move(kind == Kind::events
                            ? events::parse_events(catalog, text)
                            : events::parse_pfm_events(catalog.host(), catalog.cpu(), text),
                        std::back_inserter(events));
    }
  }
  return events;
}

bool EventOptions::names_events() const {
  return std::ranges::any_of(uses_, [](const Use& use) { return use.kind <= Kind::pfm_events; });
}

bool EventOptions::names_cgroups() const {
  return std::ranges::count(uses_, Kind::cgroups, &Use::kind) != 0;
}

void EventOptions::apply_to_all(std::span<events::EventRequest> events) const {
  if (all_user_ && all_kernel_) throw UsageError("--all-user and --all-kernel cannot be combined");
  const auto cgroup = std::ranges::find(uses_, Kind::cgroups, &Use::kind);
  const bool has_one_cgroup = std::ranges::count(uses_, Kind::cgroups, &Use::kind) == 1 &&
                              cgroup->text.find(',') == std::string::npos;
  for (auto& event : events) {
    if (has_one_cgroup) event.cgroup = cgroup->text;
    if (!all_user_ && !all_kernel_) continue;
    event.attributes.exclude_kernel = all_user_;
    event.attributes.exclude_user = all_kernel_;
    event.names_privilege = true;
  }
}

}  // namespace perfhost::frontend
