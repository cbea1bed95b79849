#include "frontend/scripting/installed.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <perfhost/printer.hpp>

namespace perfhost::script {
namespace {

namespace fs = std::filesystem;

// Each script has two shell scripts, NAME-record and NAME-report, which call `perf`.
struct Wrappers {
  fs::path record;
  fs::path report;
};

std::map<std::string, Wrappers> installed_wrappers() {
  std::map<std::string, Wrappers> all;
  for (const char* folder : {"scripts/perl/bin", "scripts/python/bin"}) {
    for (const auto& [file, path] : installed_files(folder)) {
      const auto name = file.substr(0, file.rfind('-'));
      if (file.ends_with("-record")) all[name].record = path;
      if (file.ends_with("-report")) all[name].report = path;
    }
  }
  std::erase_if(all, [](const auto& each) {
    return each.second.record.empty() || each.second.report.empty();
  });
  return all;
}

// The text of a comment such as "# args: <comm>".
std::string note_in(const fs::path& wrapper, const std::string& label) {
  std::ifstream file(wrapper);
  for (std::string line; std::getline(file, line);) {
    const auto start = line.find_first_not_of("# ");
    if (!line.starts_with('#') || line.find(label) != start || start == std::string::npos) continue;
    return line.erase(0, line.find_first_not_of(' ', start + label.size()));
  }
  return {};
}

// How many of the words are the script's. The rest are for `record`.
std::size_t own_word_count(const std::string& name, const Wrappers& wrappers, std::size_t count) {
  if (name.ends_with("top")) return count;
  const auto usage = note_in(wrappers.report, "args:");
  const auto needed = static_cast<std::size_t>(std::ranges::count(usage, '<'));
  if (count < needed) throw UsageError(fmt::format("the script {} needs {}", name, usage));
  return needed;
}

constexpr const char* shell_program = R"sh(
  export perfhost_program=$1; mode=$2 record=$3 report=$4 own=$5 cpus=$6; shift 6
  perf() { "$perfhost_program" "$@"; }; export -f perf; set -o pipefail
  case $mode in
    record) bash "$record" $cpus "$@" ;;
    report) bash "$report" "$@" ;;
    *) bash "$record" $cpus -q -o - "${@:own+1}" | bash "$report" "${@:1:own}" -i - ;;
  esac
)sh";

}  // namespace

std::map<std::string, fs::path> installed_files(const fs::path& folder) {
  std::vector<fs::path> homes{"/usr/lib/perf-core", "/usr/libexec/perf-core"};
  if (const char* own = std::getenv("PERF_EXEC_PATH"); own != nullptr && *own != '\0') {
    homes.insert(homes.begin(), fs::absolute(own));
  }
  std::map<std::string, fs::path> files;
  for (const auto& home : homes) {
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(home / folder, missing)) {
      files.emplace(entry.path().filename(), entry.path());
    }
  }
  return files;
}

void list_installed_scripts() {
  write_stdout("List of available trace scripts:\n");
  for (const auto& [name, wrappers] : installed_wrappers()) {
    write_stdout(fmt::format("  {:36} {}\n", name + " " + note_in(wrappers.report, "args:"),
                             note_in(wrappers.report, "description:")));
  }
}

void run_installed_script(std::vector<std::string> words, bool all_cpus) {
  const auto take_word = [&] {
    if (words.empty()) throw UsageError("name an installed script (see script -l)");
    auto word = std::move(words.front());
    words.erase(words.begin());
    return word;
  };
  const auto mode = take_word();
  const bool does_both = mode != "record" && mode != "report";
  const auto name = does_both ? mode : take_word();
  const auto all = installed_wrappers();
  const auto found = all.find(name);
  if (found == all.end()) {
    throw UsageError(fmt::format(
        "no installed script is named '{}' (see script -l). A file is run with -s", name));
  }
  const auto& wrappers = found->second;
  const auto home = wrappers.report.parent_path() / "../../..";
  setenv("PERF_EXEC_PATH", home.lexically_normal().parent_path().c_str(), 1);
  const std::size_t own = does_both ? own_word_count(name, wrappers, words.size()) : 0;
  words.insert(words.begin(),
               {"bash", "-c", shell_program, "perfhost", fs::read_symlink("/proc/self/exe"), mode,
                wrappers.record, wrappers.report, std::to_string(own), all_cpus ? "-a" : ""});
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  execvp("bash", arguments.data());
  throw std::system_error(errno, std::generic_category(), "cannot run bash");
}

}  // namespace perfhost::script
