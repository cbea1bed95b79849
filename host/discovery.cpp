#include "discovery.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>
#include <string_view>

#include "os/trusted_paths.hpp"
#include "perfconfig/files.hpp"

namespace perfhost::host {
namespace {

namespace fs = std::filesystem;

using perfconfig::environment;

std::vector<std::string> search_folders(const PluginRequests& requests) {
  auto folders = requests.folders;
  const auto list = environment("PERFHOST_PLUGIN_PATH");
  for (std::string_view rest = list; !rest.empty();) {
    const auto folder = rest.substr(0, rest.find(':'));
    // Unlike in PATH, an empty entry is not the working directory: this tool often runs as root.
    if (!folder.empty()) folders.emplace_back(folder);
    rest.remove_prefix(std::min(rest.size(), folder.size() + 1));
  }
  if (const auto data = environment("XDG_DATA_HOME"); data.starts_with('/')) {
    folders.push_back(fs::path(data) / "perfhost/plugins");
  } else if (const auto home = environment("HOME"); home.starts_with('/')) {
    folders.push_back(fs::path(home) / ".local/share/perfhost/plugins");
  }
  auto bundled = requests.bundled_folder;
  if (bundled.empty()) {
    bundled = fs::read_symlink("/proc/self/exe").parent_path() / PERFHOST_PLUGINS_FROM_BIN;
  }
  folders.push_back((bundled / ".." / PERFHOST_SITE_PLUGINS).lexically_normal());
  folders.push_back(bundled.lexically_normal());
  return folders;
}

Candidate at_path(const fs::path& path) {
  std::error_code error;
  if (fs::is_directory(path, error)) return {.path = fs::canonical(path), .is_folder = true};
  return {fs::absolute(path).lexically_normal()};
}

Candidate find_requested(const std::string& request, const std::vector<std::string>& folders) {
  if (request.find('/') != std::string::npos || request.ends_with(".so")) return at_path(request);
  const auto file_name = request + ".so";
  std::error_code ignored;
  for (const auto& folder : folders) {
    if (const auto path = fs::path(folder) / file_name; fs::exists(path, ignored)) {
      return {fs::absolute(path), {}};
    }
  }
  // A folder holds no code, so it may be found in the working directory.
  if (fs::is_directory(request, ignored)) return at_path(request);
  return {file_name, fmt::format("not found in {}", fmt::join(folders, ", "))};
}

std::vector<Candidate> plugins_in(const std::string& folder, std::error_code& error) {
  auto path = fs::absolute(folder, error).native();
  DIR* opened = error ? nullptr : opendir(path.c_str());
  if (opened == nullptr) {
    if (!error) error.assign(errno, std::generic_category());
    return {};
  }
  const std::shared_ptr<DIR> listing(opened, closedir);
  if (!path.ends_with('/')) path += '/';
  std::vector<std::string> names;
  while (const dirent* entry = readdir(opened)) {
    if (std::string_view(entry->d_name).ends_with(".so")) names.emplace_back(entry->d_name);
  }
  std::ranges::sort(names);
  std::vector<Candidate> files;
  files.reserve(names.size());
  for (const auto& name : names) files.push_back({.path = path + name, .folder = listing});
  return files;
}

}  // namespace

std::pair<int, const char*> Candidate::place() const {
  if (!folder) return {AT_FDCWD, path.c_str()};
  return {dirfd(folder.get()), &path[path.rfind('/') + 1]};
}

std::vector<Candidate> discover_plugins(const PluginRequests& requests) {
  std::vector<Candidate> candidates;
  std::set<std::pair<dev_t, ino_t>> seen;
  using Choice = kernel::TrustCheck::Choice;
  kernel::TrustCheck trust;
  const auto add = [&](Candidate candidate, Choice choice) {
    struct stat file{};
    const auto [folder, name] = candidate.place();
    if (candidate.problem.empty() && fstatat(folder, name, &file, AT_SYMLINK_NOFOLLOW) == 0) {
      candidate.problem = trust.objection_to(candidate.path, choice, file);
      if (!S_ISLNK(file.st_mode) || fstatat(folder, name, &file, 0) == 0) candidate.status = file;
      if (candidate.problem.empty() && !seen.emplace(file.st_dev, file.st_ino).second) return;
    }
    candidates.push_back(std::move(candidate));
  };

  const auto folders = search_folders(requests);
  for (const auto& request : requests.plugins) add(find_requested(request, folders), Choice::named);
  for (std::size_t index = 0; index < folders.size(); ++index) {
    const auto choice = index < requests.folders.size() ? Choice::named : Choice::found;
    std::error_code error;
    for (auto& file : plugins_in(folders[index], error)) {
      file.is_bundled = index + 1 == folders.size();
      add(std::move(file), choice);
    }
    if (error && choice == Choice::named) add({folders[index], error.message()}, choice);
  }
  return candidates;
}

}  // namespace perfhost::host
