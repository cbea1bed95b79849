#include "engine/symbols/store/script_finder.hpp"

#include <array>
#include <optional>

namespace perfhost::symbols {
namespace {

namespace fs = std::filesystem;

// Where build tools keep the packages of a JVM's languages.
constexpr auto source_roots = std::to_array<std::string_view>(
    {"src/main/java", "src/main/kotlin", "src/main/scala", "src/main/groovy", "src/test/java",
     "src/test/kotlin", "src/jmh/java", "src"});

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_of_jvm(const fs::path& path) {
  const auto ending = path.extension();
  return ending == ".java" || ending == ".kt" || ending == ".scala" || ending == ".groovy";
}

std::optional<fs::path> find_in_module(const fs::path& module, const fs::path& path) {
  for (const auto root : source_roots) {
    if (auto place = module / root / path; is_file(place)) return place;
  }
  return std::nullopt;
}

std::optional<fs::path> find_in_project(const fs::path& project, const fs::path& path) {
  if (auto own = find_in_module(project, path)) return own;
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::directory_iterator entry(project, error), end; !error && entry != end;
       entry.increment(error)) {
    if (auto place = find_in_module(entry->path(), path)) found.push_back(std::move(*place));
  }
  return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

}  // namespace

ScriptFinder::ScriptFinder(const fs::path& recording, std::span<const std::string> command) {
  if (recording.has_parent_path() && is_file(recording)) homes_.push_back(recording.parent_path());
  homes_.emplace_back(".");
  // An argument may be a list, as a class path is.
  for (std::string_view word : command.subspan(command.empty() ? 0 : 1)) {
    for (; !word.empty(); word.remove_prefix(std::min(word.find(':'), word.size() - 1) + 1))
      arguments_.emplace_back(word.substr(0, word.find(':')));
  }
}

std::string ScriptFinder::find(const std::string& path) const {
  const fs::path wanted(path);
  if (path.empty() || wanted.is_absolute()) return path;
  std::vector<fs::path> places;
  for (const auto& home : homes_) {
    if (!is_of_jvm(wanted)) {
      places.push_back(home / wanted);
      continue;
    }
    // A JVM knows the file's name and its package, but not where the packages are.
    for (const auto& argument : arguments_) {
      if (argument.filename() == wanted.filename()) places.push_back(home / argument);
      places.push_back(home / argument / wanted);
    }
    places.push_back(home / wanted);
    if (auto place = find_in_project(home, wanted)) places.push_back(std::move(*place));
  }
  for (const auto& place : places) {
    if (is_file(place)) return place.lexically_normal();
  }
  return path;
}

}  // namespace perfhost::symbols
