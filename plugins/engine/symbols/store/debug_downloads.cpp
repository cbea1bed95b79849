#include "engine/symbols/store/debug_downloads.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "engine/symbols/symbol_sources.hpp"
#include "support/printable.hpp"

namespace perfhost::cache {
namespace {

constexpr const char* servers_variable = "DEBUGINFOD_URLS";

}  // namespace

void check_debug_servers(const std::string& urls) {
  const char* set = std::getenv(servers_variable);
  if (urls.empty() && (set == nullptr || *set == '\0'))
    throw UsageError("--debuginfod needs servers: give --debuginfod=URLS, or set DEBUGINFOD_URLS");
}

std::vector<std::string> download_debug_files(const Host& host, const BuildIdCache& cache,
                                              std::span<const symbols::RecordedFile> files,
                                              const std::string& urls) {
  if (!urls.empty()) setenv(servers_variable, urls.c_str(), 1);
  const symbols::Origin origin{.paths = {.cache_folder = cache.folder()},
                               .sources = std::make_shared<symbols::SymbolSources>(
                                   host, symbols::SymbolSources::Settings{})};
  std::vector<std::string> problems;
  for (const auto& file : files) {
    if (!cache.has(file.build_id)) continue;
    origin.sources->prepare_for(symbols::kind_of_file(file.path));
    const auto path = symbols::locate(file, origin).debug_path;
    if (path.empty()) continue;
    try {
      auto source = Source::open_held(path, path);
      source.role = "debug";
      cache.add(source, Method::link);
    } catch (const std::runtime_error& error) {
      problems.push_back(printable(fmt::format(
          "the debug file of {} is not in the build-id cache: {}", file.path, error.what())));
    }
  }
  return problems;
}

}  // namespace perfhost::cache
