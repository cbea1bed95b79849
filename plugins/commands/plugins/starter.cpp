#include "starter.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <perfhost/plugin.hpp>
#include <perfhost/suggest.hpp>

#include "os/output_file.hpp"

namespace perfhost::plugins {
namespace {

namespace fs = std::filesystem;
using Pair = std::pair<std::string_view, std::string_view>;

constexpr auto files = std::to_array<Pair>({
#include "embedded_files.inc"
});

constexpr auto examples_by_kind = std::to_array<Pair>({{"command", "depths"},
                                                       {"sort-key", "namespace"},
                                                       {"format", "markdown"},
                                                       {"pmu", ""},
                                                       {"decoder", "ticker"},
                                                       {"demangler", "fortran"},
                                                       {"importer", "builds"},
                                                       {"stack-filter", "collapse"},
                                                       {"symbol-source", "listing"},
                                                       {"store", "mirror"},
                                                       {"unwinder", "fibers"}});

std::string embedded(std::string_view name) {
  return std::string(std::ranges::find(files, name, &Pair::first)->second);
}

std::string example_of(const std::string& kind) {
  std::vector<std::string> kinds;
  for (const auto& [each, example] : examples_by_kind) {
    if (each == kind) return std::string(example);
    kinds.emplace_back(each);
  }
  throw UsageError(unknown_name_message("kind", kind, kinds));
}

// It must do as a file, a CMake target, a C string and a word in an option.
void check_name(const std::string& name) {
  const auto is_allowed = [](unsigned char letter) {
    return (letter < 128 && std::isalnum(letter) != 0) || letter == '-' || letter == '_';
  };
  if (name.empty() || name.size() > 64 || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ||
      !std::ranges::all_of(name, is_allowed)) {
    throw UsageError("a name is a letter and up to 63 letters, digits, - and _, not '" + name +
                     "'");
  }
  for (const auto* reserved : {"all", "clean", "edit_cache", "help", "install", "rebuild_cache"}) {
    if (name == reserved) throw UsageError("CMake keeps the name '" + name + "' for itself");
  }
}

// An example has its name in the opening comment and the closing declaration. Between them the
// same word may be a keyword.
std::string renamed(const std::string& example, const std::string& name) {
  const auto source = embedded(example + ".cpp");
  const auto body = source.find("#include");
  const auto declaration = source.rfind("PERFHOST_PLUGIN");
  return boost::replace_all_copy(source.substr(0, body), example, name) +
         source.substr(body, declaration - body) +
         boost::replace_all_copy(source.substr(declaration), example + '"', name + '"');
}

std::map<fs::path, std::string> project_files(const std::string& example, const std::string& name) {
  const bool is_table = example.empty();
  const auto prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  auto project = embedded("project.cmake");
  boost::replace_all(project, "@TARGET@",
                     is_table ? "perfhost_add_pmu_plugin(@NAME@ events)"
                              : "perfhost_add_plugin(@NAME@ @NAME@.cpp)");
  boost::replace_all(project, "@NAME@", name);
  boost::replace_all(project, "@LANGUAGE@", is_table ? "C" : "CXX");
  boost::replace_all(project, "@PREFIX@", prefix.string());
  if (!is_table) return {{"CMakeLists.txt", project}, {name + ".cpp", renamed(example, name)}};
  return {{"CMakeLists.txt", project},
          {"events/mapfile.csv", embedded("mapfile.csv")},
          {"events/core/pipeline.json",
           boost::replace_all_copy(embedded("pipeline.json"), "@NAME@", name)}};
}

}  // namespace

void write_starter(const std::string& kind, const std::string& name) {
  const auto example = example_of(kind);
  check_name(name);
  const auto project = project_files(example, name);
  const kernel::HeldInterruptions held;
  kernel::make_output_folder(name);
  try {
    for (const auto& [path, text] : project) {
      fs::path folder = name;
      for (const auto& part : path.parent_path()) {
        folder /= part;
        if (!fs::exists(folder)) kernel::make_output_folder(folder);
      }
      kernel::OutputFile file(name / path, {.earlier = kernel::EarlierFile::refused});
      file.write(text);
      file.publish();
    }
  } catch (const std::runtime_error&) {
    std::error_code ignored;
    fs::remove_all(name, ignored);
    throw;
  }
}

}  // namespace perfhost::plugins
