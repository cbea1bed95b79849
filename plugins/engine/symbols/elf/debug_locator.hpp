// Finds the debug information that was split off a program.
#pragma once

#include "engine/symbols/elf/locator.hpp"

namespace perfhost::symbols {

constexpr std::string_view debug_root = "/usr/lib/debug";

// FOLDER/.build-id/XX/REST
std::string path_by_build_id(std::string_view folder, std::string_view build_id);
// An old perf pads a short id with zeros, in recordings and in the cache. This finds either form.
std::string entry_in_cache(std::string_view folder, std::string_view build_id);
std::string cache_entry(const Origin& origin, std::string_view build_id);
bool has_build_id(const std::string& path, std::string_view build_id);

// Completes `files`, whose runtime file was recorded at `path`. `process_root` is another root to
// look under, or is empty.
void add_debug_files(LocatedFiles& files, const std::string& path, const Origin& origin,
                     const std::string& process_root = {});

}  // namespace perfhost::symbols
