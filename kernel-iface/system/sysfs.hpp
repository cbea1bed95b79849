// The small files of sysfs, procfs and tracefs. One that is absent reads as empty.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace perfhost::kernel {

std::string text_of(const std::string& path);
std::string first_line_of(const std::string& path);
std::optional<std::int64_t> number_in(const std::string& path);

// Sorted.
std::vector<std::string> names_in(const std::string& folder);

bool matches_glob(const std::string& pattern, const std::string& name);
inline bool is_glob(std::string_view text) { return text.find_first_of("*?[") != text.npos; }

}  // namespace perfhost::kernel
