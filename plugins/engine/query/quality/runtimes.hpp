// The runtimes that are known by their files, and what makes each name its program's functions.
#pragma once

#include <perfhost/host.hpp>
#include <span>
#include <string>

namespace perfhost::query {

struct Runtime {
  std::string_view name;
  std::string_view files;          // Its programs and libraries, without versions or endings.
  std::string_view own_way;        // Its own flag. Empty if it has none.
  std::string_view unwinder = {};  // The plugin that needs no flag.
  bool interprets = false;         // The loop of its interpreter is in those files.
  std::string_view for_frame_pointers = {};

  bool has_file(std::string_view file_name) const;
  bool has_unwinder(const Host& host) const;
};

// One that can be built into another comes before it.
std::span<const Runtime> known_runtimes();

// That of a process which maps files of these names, or null.
const Runtime* runtime_among(std::span<const std::string_view> file_names);

// How to see its program's functions. Empty if there is no way.
std::string fix_for_runtime(const Runtime& runtime, const Host& host, bool was_unwound_live);

}  // namespace perfhost::query
