#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "discovery.hpp"
#include "manifest.hpp"

namespace perfhost::host {

struct Entry {
  Declaration declaration;  // Blank for a file whose manifest could not be read.
  std::string path;
  std::uint32_t index = 0;  // In the file's manifest.
  bool is_bundled = false;
  std::string problem;
  std::string aliases;  // Its names but the first, with commas.
  bool duplicate = false;
  bool is_absent = false;       // The build left its plugin out.
  const void* table = nullptr;  // Set once loaded.

  const std::string& name() const { return declaration.names.front(); }
  std::string problem_message() const { return "plugin " + path + ": " + problem; }
};

enum class Match { exact, or_prefix };

// Knows what every plugin provides, and loads one when it is first used.
class Registry {
 public:
  using Warn = std::function<void(const std::string&)>;

  Registry(const std::vector<Candidate>& candidates, Warn warn);

  std::span<const Entry> entries() const { return entries_; }
  bool has(std::string_view interface_id, std::string_view name) const;
  std::set<std::string> names_of(std::string_view interface_id) const;  // Without aliases.
  const Entry& load(std::string_view interface_id, std::string_view name, Match match);
  bool has_actions(const std::string& command) const;
  void tell_of_loading(Warn tell) { tell_ = std::move(tell); }

 private:
  void add_file(const Candidate& candidate);
  void add(Entry entry);
  void refuse_later_versions();
  Entry& find(std::string_view interface_id, std::string_view name, Match match);

  std::vector<Entry> entries_;
  Warn warn_;
  Warn tell_;
};

}  // namespace perfhost::host
