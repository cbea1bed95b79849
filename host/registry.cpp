#include "registry.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <perfhost/command.h>

#include <algorithm>
#include <array>
#include <map>
#include <perfhost/plugin.hpp>
#include <perfhost/suggest.hpp>

#include "loader.hpp"

namespace perfhost::host {
namespace {

// What the build puts in the place of a plugin that it leaves out. The selector is the provider's
// interface id with its own selector, and the summary is the package that it lacks.
constexpr std::string_view absent_interface = "absent/1";

void mark_absent(Entry& entry) {
  auto& declaration = entry.declaration;
  const auto space = std::min(declaration.selector.find(' '), declaration.selector.size());
  declaration.interface_id = declaration.selector.substr(0, space);
  declaration.selector.erase(0, space + 1);
  entry.is_absent = true;
  entry.problem =
      fmt::format("the plugin {} was not built: it needs {}",
                  std::filesystem::path(entry.path).stem().string(), declaration.summary);
  declaration.summary.clear();
}

// "sort-key/1" gives "sort-key" and 1.
std::pair<std::string_view, unsigned long> split_id(const std::string& id) {
  const auto slash = std::min(id.find('/'), id.size());
  return {std::string_view(id).substr(0, slash),
          slash < id.size() ? std::strtoul(&id[slash + 1], nullptr, 10) : 0};
}

bool answers_to(const Entry& entry, std::string_view name) {
  return std::ranges::find(entry.declaration.names, name) != entry.declaration.names.end();
}

auto provides(std::string_view interface_id, std::string_view name) {
  return [=](const Entry& entry) {
    return entry.declaration.interface_id == interface_id && entry.problem.empty() &&
           answers_to(entry, name);
  };
}

}  // namespace

Registry::Registry(const std::vector<Candidate>& candidates, Warn warn) : warn_(std::move(warn)) {
  entries_.reserve(4 * candidates.size());
  for (const auto& candidate : candidates) add_file(candidate);
  refuse_later_versions();
}

// Ids are open, so only the bundled plugins tell which versions this perfhost has.
void Registry::refuse_later_versions() {
  std::map<std::string_view, unsigned long> latest;
  for (const auto& entry : entries_) {
    const auto [kind, version] = split_id(entry.declaration.interface_id);
    if (entry.is_bundled) latest[kind] = std::max(latest[kind], version);
  }
  for (auto& entry : entries_) {
    const auto [kind, version] = split_id(entry.declaration.interface_id);
    if (const auto known = latest.find(kind); known == latest.end() || version <= known->second)
      continue;
    entry.problem = fmt::format("'{}' needs a newer perfhost: this one has no interface {}",
                                entry.name(), entry.declaration.interface_id);
  }
}

void Registry::add_file(const Candidate& candidate) {
  try {
    if (!candidate.problem.empty()) throw Error(candidate.problem);
    if (candidate.is_folder) {
      entries_.push_back(
          {{PERFHOST_FOLDER, {std::filesystem::path(candidate.path).filename()}}, candidate.path});
      return;
    }
    std::uint32_t index = 0;
    for (auto& declaration : read_manifest(candidate)) {
      add({.declaration = std::move(declaration),
           .path = candidate.path,
           .index = index++,
           .is_bundled = candidate.is_bundled});
    }
  } catch (const std::runtime_error& error) {
    entries_.push_back(
        {.declaration = {.names = {""}}, .path = candidate.path, .problem = error.what()});
  }
}

void Registry::add(Entry entry) {
  entry.aliases = fmt::to_string(fmt::join(std::span(entry.declaration.names).subspan(1), ","));
  const auto& interface_id = entry.declaration.interface_id;
  if (interface_id == absent_interface) {
    mark_absent(entry);
    return entries_.push_back(std::move(entry));
  }
  // To lose an alias alone is no reason to lose the provider.
  const auto earlier = std::ranges::find_if(entries_, provides(interface_id, entry.name()));
  // Several plugins may have one option, and all then get its value.
  if (earlier != entries_.end() && interface_id != PERFHOST_OPTION_1) {
    entry.duplicate = true;
    entry.problem = fmt::format("duplicate {} '{}' is ignored in favour of the one in {}",
                                kind_of(interface_id), entry.name(), earlier->path);
  }
  entries_.push_back(std::move(entry));
}

bool Registry::has(std::string_view interface_id, std::string_view name) const {
  return std::ranges::any_of(entries_, provides(interface_id, name));
}

bool Registry::has_actions(const std::string& command) const {
  return std::ranges::any_of(entries_, [lead = command + " "](const Entry& entry) {
    return entry.declaration.interface_id == PERFHOST_COMMAND_1 && entry.name().starts_with(lead);
  });
}

std::set<std::string> Registry::names_of(std::string_view interface_id) const {
  std::set<std::string> names;
  for (const auto& entry : entries_) {
    if (entry.declaration.interface_id == interface_id && entry.problem.empty()) {
      names.insert(entry.name());
    }
  }
  return names;
}

Entry& Registry::find(std::string_view interface_id, std::string_view name, Match match) {
  std::vector<std::string> known;
  std::vector<Entry*> prefixed;
  for (auto& entry : entries_) {
    if (entry.declaration.interface_id != interface_id || !entry.problem.empty()) continue;
    if (answers_to(entry, name)) return entry;
    if (!name.empty() && entry.name().starts_with(name)) prefixed.push_back(&entry);
    known.insert(known.end(), entry.declaration.names.begin(), entry.declaration.names.end());
  }
  for (const auto& entry : entries_) {
    if (entry.is_absent && entry.declaration.interface_id == interface_id &&
        answers_to(entry, name))
      throw Error(entry.problem);
  }
  if (match == Match::or_prefix && prefixed.size() == 1) return *prefixed.front();
  std::ranges::sort(known);
  throw Error(unknown_name_message(kind_of(interface_id), name, known));
}

const Entry& Registry::load(std::string_view interface_id, std::string_view name, Match match) {
  auto& entry = find(interface_id, name, match);
  if (entry.table != nullptr) return entry;
  for (const auto& other : entries_) {
    if (other.duplicate && other.declaration.interface_id == interface_id &&
        answers_to(entry, other.name())) {
      warn_(other.problem_message());
    }
  }
  if (tell_)
    tell_(fmt::format("loading the {} '{}' from {}", kind_of(interface_id), entry.name(),
                      entry.path));
  try {
    entry.table = load_function_table(entry.path, entry.index);
  } catch (const std::runtime_error& error) {
    throw Error(fmt::format("plugin {}: cannot load {} '{}': {}", entry.path, kind_of(interface_id),
                            entry.name(), error.what()));
  }
  return entry;
}

}  // namespace perfhost::host
