#pragma once

#include <filesystem>

namespace perfhost {

// Whether the file is one of those in the folder of `perf record --threads`. The recording may be
// named by that folder, or by its file `data`.
inline bool is_part_of(const std::filesystem::path& recording, const std::filesystem::path& file) {
  namespace fs = std::filesystem;
  std::error_code missing;
  const auto folder = recording.filename() == "data" ? recording.parent_path() / "." : recording;
  const auto real = fs::canonical(file, missing);
  const auto number = real.extension().string();
  return real.stem() == "data" && number.find_first_not_of(".0123456789") == std::string::npos &&
         fs::exists(folder / "data.0", missing) &&
         fs::equivalent(folder, real.parent_path(), missing);
}

}  // namespace perfhost
