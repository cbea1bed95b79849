// Finds the plugin that knows another profiler's file.
#pragma once

#include <perfhost/importer.h>

#include <optional>
#include <perfhost/host.hpp>
#include <string>

#include "engine/perfdata/input.hpp"

namespace perfhost::sources {

struct Importer : Loaded<perfhost_importer> {
  // Nothing for perf.data, and for a file that no plugin knows.
  static std::optional<Importer> find(const Host& host, perfdata::Input& input);
};

// All of it, without gzip. Throws if that is over the limit, or is damaged.
std::string read_content(perfdata::Input& input);

}  // namespace perfhost::sources
