#pragma once

#include <span>

#include "engine/symbols/elf/locator.hpp"
#include "engine/symbols/store/build_id_cache.hpp"

namespace perfhost::cache {

// Asks the symbol sources for the debug files that are not on this machine, and caches them.
// `urls` take the place of DEBUGINFOD_URLS unless they are empty. Call it while no other thread
// runs. Returns why any was not kept.
std::vector<std::string> download_debug_files(const Host& host, const BuildIdCache& cache,
                                              std::span<const symbols::RecordedFile> files,
                                              const std::string& urls);

// Throws UsageError if neither these nor DEBUGINFOD_URLS name a server.
void check_debug_servers(const std::string& urls);

}  // namespace perfhost::cache
