#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace perfhost::pmu_tables {

// Refuses a file, or the files of one model, above the size limit.
void check_size(const std::filesystem::path& path, std::uintmax_t bytes);

// Of a regular file.
std::uintmax_t size_of(const std::filesystem::path& file);

// Without line ends or a byte order mark.
std::vector<std::string> read_lines(const std::filesystem::path& file);

nlohmann::json read_json(const std::filesystem::path& file);

}  // namespace perfhost::pmu_tables
