#pragma once

#include <perfhost/options.hpp>

namespace perfhost::script {

struct DlfilterOptions {
  std::string file;
  std::vector<std::string> arguments;

  void declare(Options& options);
  // Throws UsageError for arguments without a filter.
  bool is_given() const;
  // The result of dlopen. Throws if there is none.
  void* load() const;
};

// Prints those in perf's folders, with what they say of themselves.
void list_dlfilters();

}  // namespace perfhost::script
