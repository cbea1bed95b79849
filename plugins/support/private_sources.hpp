// Which source files must not go unasked into a file that is made to be sent.
#pragma once

#include <algorithm>
#include <filesystem>

namespace perfhost {

inline bool anyone_may_read(const std::filesystem::path& path) {
  const auto allows = [](const std::filesystem::path& each, std::filesystem::perms right) {
    std::error_code error;
    const auto status = std::filesystem::status(each, error);
    return !error && (status.permissions() & right) != std::filesystem::perms::none;
  };
  for (auto folder = path.parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (!allows(folder, std::filesystem::perms::others_exec)) return false;
  }
  return allows(path, std::filesystem::perms::others_read);
}

// The root holds everything, and so says nothing of what the user works on.
inline bool is_under_current_folder(const std::filesystem::path& path) {
  std::error_code error;
  const auto here = std::filesystem::current_path(error);
  return here.has_relative_path() && std::ranges::mismatch(here, path).in1 == here.end();
}

// The path is canonical.
inline bool is_private_source(const std::filesystem::path& path) {
  return !is_under_current_folder(path) && !anyone_may_read(path);
}

}  // namespace perfhost
