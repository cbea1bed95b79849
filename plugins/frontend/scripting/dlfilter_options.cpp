#include "frontend/scripting/dlfilter_options.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <perfhost/printer.hpp>

#include "frontend/scripting/dlfilter_abi.hpp"
#include "frontend/scripting/installed.hpp"

namespace perfhost::script {
namespace {

std::string path_of(const std::string& file) {
  if (file.find('/') != std::string::npos) return file;
  if (std::filesystem::exists(file)) return "./" + file;
  const auto filters = installed_files("dlfilters");
  const auto found = filters.find(file);
  return found != filters.end() ? found->second.string() : file;
}

}  // namespace

void DlfilterOptions::declare(Options& options) {
  options.value("dlfilter", file, "FILE",
                "Keep the samples that this filter, built for perf, keeps");
  options.value("dlarg", arguments, "TEXT", "An argument for the filter (repeatable)");
}

bool DlfilterOptions::is_given() const {
  if (file.empty() && !arguments.empty()) throw UsageError("--dlarg needs --dlfilter");
  return !file.empty();
}

void* DlfilterOptions::load() const {
  void* library = dlopen(path_of(file).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw Error(std::string("cannot load the dlfilter: ") + dlerror());
  return library;
}

void list_dlfilters() {
  write_stdout("List of available dlfilters:\n");
  for (const auto& [name, path] : installed_files("dlfilters")) {
    if (path.extension() != ".so") continue;
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) {
      write_stdout(fmt::format("  {:36} cannot be loaded: {}\n", name, dlerror()));
      continue;
    }
    auto* describe = reinterpret_cast<dlfilter::Describe*>(dlsym(library, "filter_description"));
    const char* more = nullptr;
    const char* summary = describe != nullptr ? describe(&more) : nullptr;
    write_stdout(fmt::format("  {:36} {}\n", name, summary != nullptr ? summary : ""));
  }
}

}  // namespace perfhost::script
