// The scripts and filters that come with perf, if it is installed.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace perfhost::script {

// By name, the files in this folder of $PERF_EXEC_PATH and then of perf's usual homes.
std::map<std::string, std::filesystem::path> installed_files(const std::filesystem::path& folder);

void list_installed_scripts();

// Takes "[record|report] NAME ARGUMENT...", and becomes the shell that does so.
// `all_cpus` makes it record the whole system.
[[noreturn]] void run_installed_script(std::vector<std::string> words, bool all_cpus);

}  // namespace perfhost::script
