#include "source_files.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <fstream>

namespace perfhost::python {

std::string SourceFiles::qualified_name(const CodeObject& code, std::int32_t pid) {
  constexpr off_t largest_source = 8 << 20;
  constexpr std::size_t most_files = 2000;
  if (code.path.starts_with('<') || code.name == "<module>") return code.name;
  struct stat status{};
  const auto folder = fmt::format("/proc/{}/{}/", pid, code.path.starts_with('/') ? "root" : "cwd");
  // The process may have ended.
  const auto path = stat(folder.c_str(), &status) == 0 ? folder + code.path : code.path;
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
      status.st_size > largest_source)
    return code.name;

  const std::tuple identity(status.st_dev, status.st_ino, status.st_mtime);
  auto known = files_.find(identity);
  if (known == files_.end()) {
    if (files_.size() == most_files) files_.clear();
    std::string source(static_cast<std::size_t>(status.st_size), '\0');
    std::ifstream(path, std::ios::binary).read(source.data(), status.st_size);
    known = files_.emplace(identity, source).first;
  }
  return known->second.qualify(code.name, code.first_line);
}

}  // namespace perfhost::python
