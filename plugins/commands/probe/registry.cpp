#include "registry.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <perfhost/printer.hpp>
#include <set>

#include "engine/events/stale_probes.hpp"
#include "engine/probes/description.hpp"
#include "engine/probes/name_filter.hpp"
#include "engine/probes/refusal.hpp"
#include "perf_form.hpp"
#include "support/printable.hpp"

namespace perfhost {
namespace {

std::string row(const kernel::Probe& probe, const std::string& description) {
  return fmt::format("  {:20} ({})\n", probe.event(), description);
}

// One request can make several events, which must all go before it is made again.
void note_requests(const std::vector<probes::PlannedProbe>& probes, const std::string& options) {
  std::map<std::pair<std::string, std::string>, std::vector<kernel::Probe>> by_request;
  for (const auto& each : probes)
    by_request[{each.probe.path(), each.request}].push_back(each.probe);
  for (const auto& [request, made] : by_request) {
    std::set<std::string> names;
    for (const auto& probe : made) names.insert(probe.event());
    events::note_probes(
        made, fmt::format("perfhost probe -d {} -x {}{} -a {}",
                          shell_word(fmt::to_string(fmt::join(names, "|"))),
                          shell_word(request.first), options, shell_word(request.second)));
  }
}

}  // namespace

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("_/.:-").find(letter) != std::string::npos;
  };
  if (std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

ProbeRegistry::ProbeRegistry(Manner manner)
    : events_(kernel::Machine::from_environment()), manner_(manner) {
  for (const auto& probe : events_.list()) exists_[probe.event()] = true;
}

bool ProbeRegistry::has_event(const std::string& group, const std::string& name) const {
  const auto known = exists_.find(group + ":" + name);
  return known != exists_.end() ? known->second : events_.has_event(group, name);
}

std::vector<kernel::Probe> ProbeRegistry::matching(const std::string& filter) const {
  const auto accepts = probes::parse_name_filter(filter);
  const bool names_groups = filter.find(':') != std::string::npos;
  auto probes = events_.list();
  std::erase_if(probes, [&](const kernel::Probe& probe) {
    return !accepts(names_groups ? probe.event() : probe.name);
  });
  return probes;
}

void ProbeRegistry::list(const std::string& filter, Programs& programs) const {
  const auto program_for = [&](const std::string& path) -> probes::Program* {
    try {
      return &programs.open({.path = path});
    } catch (const Error&) {
      return nullptr;
    }
  };
  events::StaleProbes stale_probes(events_.tracefs());
  for (const auto& probe : matching(filter)) {
    const auto problem = stale_probes.problem_of({probe.group, probe.name});
    write_stdout(row(probe, problem.empty() ? probes::describe_listed(probe, program_for)
                                            : printable("stale, as " + problem)));
  }
}

// One that is in use does not keep the others from their turn.
void ProbeRegistry::remove(const std::string& filter) {
  std::map<std::string, kernel::Probe> doomed;
  for (const auto& probe : matching(filter)) doomed.emplace(probe.event(), probe);
  if (doomed.empty()) {
    throw probes::Refusal(probes::Refusal::Cause::no_probe, filter,
                          fmt::format("no probe matches '{}'", filter));
  }
  std::vector<std::string> failures;
  for (const auto& [event, probe] : doomed) {
    try {
      if (!manner_.is_dry_run) {
        events_.remove(probe);
        events::forget_probe(probe);
      }
      exists_[event] = false;
      say(fmt::format("{} event: {}\n", says_would() ? "Would remove" : "Removed", event));
    } catch (const std::runtime_error& error) {
      failures.emplace_back(error.what());
    }
  }
  if (!failures.empty()) throw Error(fmt::to_string(fmt::join(failures, "\nperfhost probe: ")));
}

void ProbeRegistry::add(const std::vector<probes::PlannedProbe>& probes,
                        const std::string& options) const {
  std::map<std::string, kernel::Probe> added;
  std::string rows;
  try {
    for (const auto& planned : probes) {
      const auto& probe = planned.probe;
      if (!manner_.is_dry_run) events_.add(probe);
      added.emplace(probe.event(), probe);
      rows += row(probe, manner_.is_perfs ? perfs_description(planned) : planned.description);
    }
  } catch (const std::runtime_error&) {
    for (const auto& [event, probe] : added) events_.remove(probe);
    throw;
  }
  if (!manner_.is_dry_run) note_requests(probes, options);
  say(fmt::format("{} new event{}:\n{}", says_would() ? "Would add" : "Added",
                  probes.size() > 1 ? "s" : "", rows));
  if (manner_.is_perfs) return say(perfs_advice(probes.back().probe.event()));
  if (manner_.is_dry_run || isatty(STDERR_FILENO) == 0) return;
  say(fmt::format("\nTo record it: perfhost record -e {} COMMAND\n", probes.front().probe.event()));
}

void ProbeRegistry::say(const std::string& text) const {
  if (!manner_.is_quiet) std::fputs(text.c_str(), stderr);
}

}  // namespace perfhost
