#include <cstdio>
#include <perfhost/plugin.hpp>

#include "dispatcher.hpp"

namespace perfhost::host {
namespace {

void run_program(int argc, char** argv) {
  const auto global = parse_arguments(global_options(), {argv + 1, argv + argc});
  PluginRequests requests;
  for (const auto& use : global.uses) {
    if (use.option == plugin_option) requests.plugins.push_back(use.value.value_or(""));
    if (use.option == plugin_dir_option) requests.folders.push_back(use.value.value_or(""));
  }
  Dispatcher(requests, argv).run(global);
}

}  // namespace
}  // namespace perfhost::host

int main(int argc, char** argv) {
  const auto status = perfhost::guarded([&] { perfhost::host::run_program(argc, argv); });
  if (status.message != nullptr) std::fprintf(stderr, "perfhost: %s\n", status.message);
  return status.code;
}
