#pragma once

#include <perfhost/options.hpp>

#include "engine/perfdata/input.hpp"
#include "engine/query/recording.hpp"

namespace perfhost::frontend {

// The options that every command that reads a recording shares.
struct InputOptions {
  std::string path;
  bool force = false;
  bool quiet = false;
  bool header = false;
  bool header_only = false;
  model::ReadSettings settings;

  // `filter_letters` is as for Filter::declare.
  void declare(Options& options, std::string_view filter_letters);
  void declare_demangling(Options& options);  // A listing has an option of its own for this.
  void declare_grouping(Options& options);    // What only tables of rows heed.
  perfdata::Input open() const { return perfdata::Input::open(path, force); }
};

}  // namespace perfhost::frontend
