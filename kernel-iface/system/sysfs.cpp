#include "system/sysfs.hpp"

#include <fnmatch.h>

#include <filesystem>

#include "os/file_descriptor.hpp"
#include "support/text_scanner.hpp"

namespace perfhost::kernel {

std::string text_of(const std::string& path) { return read_file(path).value_or(""); }

std::string first_line_of(const std::string& path) {
  return std::string(TextScanner(text_of(path)).line());
}

std::optional<std::int64_t> number_in(const std::string& path) {
  const auto text = text_of(path);
  std::int64_t value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) return {};
  return value;
}

std::vector<std::string> names_in(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

bool matches_glob(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

}  // namespace perfhost::kernel
