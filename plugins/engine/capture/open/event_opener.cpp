#include "engine/capture/open/event_opener.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <perfhost/plugin.hpp>
#include <system_error>

#include "engine/capture/open/event_forms.hpp"
#include "engine/capture/open/refusal.hpp"
#include "engine/events/generic_events.hpp"
#include "engine/events/modifiers.hpp"
#include "system/mounts.hpp"

namespace perfhost::capture {
namespace {

using events::EventRequest;
using kernel::Counter;
using kernel::Site;
using Purpose = OpeningPolicy::Purpose;

class Opener {
 public:
  Opener(const kernel::Machine& machine, const OpeningPolicy& policy)
      : machine_(machine), policy_(policy) {}

  // Returns false if the group was weak and has been broken up.
  bool open_group(std::span<EventRequest> group, std::span<OpenedEvent> opened) {
    const OpenedEvent* leader = nullptr;
    for (std::size_t index = 0; index < group.size(); ++index) {
      auto& event = group[index];
      if (event.tool != events::Tool::none) continue;
      // If the first is not supported, the next one leads.
      event.attributes.disabled = leader == nullptr;
      if (leader != nullptr || event.is_uncore) event.attributes.enable_on_exec = 0;
      try {
        opened[index] = open_everywhere(event, leader);
      } catch (const Refusal& refusal) {
        if (leader != nullptr && refusal.error != EMFILE && opens_alone(event, refusal.site)) {
          return break_up(group, opened, event);
        }
        opened[index].why_unsupported =
            explain_refusal(machine_, event, refusal.site, refusal.error);
        if (policy_.purpose == Purpose::sampling || !means_unsupported(refusal.error)) {
          throw EventRefused(
              fmt::format("cannot open event '{}': {}", event.name, opened[index].why_unsupported));
        }
      }
      if (leader == nullptr && !opened[index].counters.empty()) leader = &opened[index];
    }
    return true;
  }

 private:
  struct Refusal {
    int error;
    Site site;
  };

  OpenedEvent open_everywhere(EventRequest& event, const OpenedEvent* leader) {
    if (event.is_absent) return {.why_unsupported = "this machine does not have it, or its PMU"};
    OpenedEvent opened;
    // A member can only be where its leader is.
    const auto sites = leader != nullptr ? leader->sites : policy_.sites_of(event);
    for (std::size_t index = 0; index < sites.size(); ++index) {
      auto site = sites[index];
      if (!event.cgroup.empty()) site.cgroup = cgroup(event.cgroup);
      const auto* group = leader != nullptr ? &leader->counters[index] : nullptr;
      const auto add = [&](Counter counter, std::uint32_t stack_size) {
        // At once, since a thread that starts before this inherits no program.
        if (event.bpf_program >= 0) counter.set_bpf_program(event.bpf_program);
        opened.counters.push_back(std::move(counter));
        opened.sites.push_back(sites[index]);
        opened.stack_sizes.push_back(stack_size);
      };
      try {
        add(opened.counters.empty() ? settle(event, site, group)
                                    : open_as_it_is(event, site, group),
            event.attributes.sample_stack_user);
        for (const std::uint32_t size : event.stack_sizes) {
          if (size != event.attributes.sample_stack_user) add(open_spare(event, site, size), size);
        }
      } catch (const std::system_error& error) {
        const bool went_offline = error.code().value() == ENODEV && !opened.counters.empty();
        if (error.code().value() == ESRCH || went_offline) continue;
        throw Refusal{error.code().value(), site};
      }
      if (!event.filter.empty()) opened.counters.back().set_filter(event.filter);
    }
    return opened;
  }

  static Counter open_spare(const EventRequest& event, Site site, std::uint32_t stack_size) {
    auto attributes = event.attributes;
    attributes.sample_stack_user = stack_size;
    attributes.enable_on_exec = 0;
    return {attributes, site, nullptr, event.config3};
  }

  Counter settle(EventRequest& event, Site site, const Counter* leader) const {
    for (;;) {
      try {
        if (policy_.on_attempt) policy_.on_attempt(event);
        return open_nearest_form(event, site, leader);
      } catch (const std::system_error& error) {
        if (!lower_sights(event, error.code().value())) throw;
      }
    }
  }

  // Takes one step that the user will see in the event's name. False if there is none.
  bool lower_sights(EventRequest& event, int error) const {
    auto& attributes = event.attributes;
    if (error == EACCES && !event.names_privilege && !attributes.exclude_kernel &&
        !event.is_uncore) {
      attributes.exclude_kernel = attributes.exclude_hv = 1;
      event.name = events::with_modifiers(event.name, "u");
      return true;
    }
    const bool is_cycles =
        attributes.type == PERF_TYPE_HARDWARE && attributes.config == PERF_COUNT_HW_CPU_CYCLES;
    // A PMU that refuses the settings or the precision still has cycles.
    const bool is_refused = error == EINVAL || (error == EOPNOTSUPP && attributes.precise_ip != 0);
    if (policy_.purpose == Purpose::sampling && is_cycles && means_unsupported(error) &&
        !is_refused && attributes.branch_sample_type == 0) {
      event = as_clock(event);
      return true;
    }
    return false;
  }

  bool opens_alone(EventRequest event, Site site) {
    event.attributes.disabled = 1;
    const auto own_sites = policy_.sites_of(event);
    if (event.is_uncore && !own_sites.empty()) site = own_sites.front();
    try {
      settle(event, site, nullptr);
      return true;
    } catch (const std::system_error&) {
      return false;
    }
  }

  static bool break_up(std::span<EventRequest> group, std::span<OpenedEvent> opened,
                       const EventRequest& misfit) {
    if (!misfit.weak_group || (misfit.needs_leader && group.back().needs_leader)) {
      throw Error(fmt::format(
          "'{}' cannot be in the group of '{}': the group needs more counters than the PMU has, or "
          "mixes PMUs, cgroups or inheritance. Split it, or write {{...}}:W to have that done when "
          "needed",
          misfit.name, group.front().name));
    }
    for (auto& each : opened) each = {};
    bool may_stay = true;
    for (auto& event : group.subspan(1)) {
      event.is_member = may_stay = may_stay && event.needs_leader;
      event.attributes.enable_on_exec = group.front().attributes.enable_on_exec;
    }
    return false;
  }

  int cgroup(const std::string& name) {
    auto& folder = cgroups_[name];
    if (!folder) folder = kernel::open_cgroup(machine_, name);
    return folder.get();
  }

  const kernel::Machine& machine_;
  const OpeningPolicy& policy_;
  std::map<std::string, kernel::FileDescriptor> cgroups_;
};

}  // namespace

EventRequest as_clock(EventRequest cycles) {
  cycles.attributes.type = PERF_TYPE_SOFTWARE;
  cycles.attributes.config = PERF_COUNT_SW_CPU_CLOCK;
  auto& name = cycles.name;
  if (cycles.is_for_one_kind)
    name = events::with_modifiers("cycles", name.substr(name.rfind('/') + 1));
  for (const std::string_view old : {"cycles", "cpu-cycles"}) {
    if (name.starts_with(old)) name.replace(0, old.size(), "cpu-clock");
  }
  cycles.pmu.clear();
  cycles.cpus.clear();
  cycles.own_config.reset();
  cycles.is_for_one_kind = cycles.is_default = false;
  return cycles;
}

std::vector<OpenedEvent> open_events(const kernel::Machine& machine, std::span<EventRequest> events,
                                     const OpeningPolicy& policy) {
  Opener opener(machine, policy);
  std::vector<OpenedEvent> opened(events.size());
  for (std::size_t leader = 0; leader < events.size();) {
    const std::size_t size = events::end_of_group(events, leader) - leader;
    if (opener.open_group(events.subspan(leader, size), std::span(opened).subspan(leader, size)))
      leader += size;
  }
  return opened;
}

void enable_events(std::span<const EventRequest> events, std::span<const OpenedEvent> opened,
                   Start which) {
  for (std::size_t index = 0; index < events.size(); ++index) {
    const auto& attributes = events[index].attributes;
    if (!attributes.disabled || (attributes.enable_on_exec && which != Start::all)) continue;
    const auto& counters = opened[index].counters;
    for (std::size_t site = 0; site < counters.size(); ++site) {
      if (opened[index].stack_sizes[site] == attributes.sample_stack_user) counters[site].enable();
    }
  }
}

void switch_stack_size(const OpenedEvent& opened, std::uint32_t stack_size) {
  for (std::size_t site = 0; site < opened.counters.size(); ++site) {
    const auto& counter = opened.counters[site];
    opened.stack_sizes[site] == stack_size ? counter.enable() : counter.disable();
  }
}

void disable_events(std::span<const EventRequest> events, std::span<const OpenedEvent> opened) {
  for (std::size_t index = 0; index < events.size(); ++index) {
    if (events[index].attributes.disabled)
      std::ranges::for_each(opened[index].counters, &Counter::disable);
  }
}

}  // namespace perfhost::capture
