#include "engine/sources/records/process_files.hpp"

#include <perfhost/profile.h>

#include "engine/symbols/jit/jit_file.hpp"
#include "engine/symbols/symbol_sources.hpp"
#include "support/perf_map.hpp"

namespace perfhost::sources {

std::string ProcessFiles::read(const std::string& path,
                               symbols::ListedSymbols::Content& content) const {
  const bool is_perf_map = path == perf_map_path(pid);
  if (is_perf_map && log_has_all) {
    content.path = path;
    content.problem = first_line.empty() ? problem : "the JIT did not name that code";
    return {};
  }
  auto lifetime = clock->lifetime(start);
  lifetime.may_outlive_recording |= is_logged;
  auto file = symbols::JitFile::locate({.path = path, .pid = pid}, lifetime, origin);
  auto text = file.read();
  if (is_perf_map && !text.empty() && text.find(first_line) == std::string::npos) {
    file.refusal = "it has been written anew since the recording";
    text.clear();
  }
  if (content.empty()) {
    content.path = file.path;
    content.problem = file.refusal;
  }
  return text;
}

void ProcessFiles::list_symbols(symbols::ListedSymbols::Content& content) const {
  content.overlaps_are_in_doubt = start != 0 && origin.paths.root.empty();
  if (origin.sources) {
    origin.sources->list_symbols({PERFHOST_FILE_JIT, pid, perf_map_path(pid)}, content,
                                 [&](const std::string& path) { return read(path, content); });
  }
  if (!content.empty()) {
    content.problem.clear();
  } else if (content.problem.empty()) {
    content.problem = "the JIT's list of names was not found";
  }
}

}  // namespace perfhost::sources
