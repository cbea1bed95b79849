#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <new>
#include <optional>
#include <perfhost/plugin.hpp>

#include "dispatcher.hpp"
#include "support/printable.hpp"

namespace perfhost::host {
namespace {

PluginRequests plugin_requests(const ParsedArguments& global) {
  PluginRequests requests;
  for (const auto& use : global.uses) {
    if (use.option == plugin_option) requests.plugins.push_back(use.value.value_or(""));
    if (use.option == plugin_dir_option) requests.folders.push_back(use.value.value_or(""));
  }
  return requests;
}

// Only the text of an exception comes out of a plugin.
const char* in_plain_words(const char* message) {
  return message == std::string_view(std::bad_alloc().what()) ? "out of memory" : message;
}

// libdw and others assert that they get memory, or use it unchecked.
extern "C" void blame_memory(int signal) {
  constexpr std::string_view message = "perfhost: out of memory\n";
  // errno may be stale, so see that memory is still short.
  if (errno == ENOMEM &&
      mmap(nullptr, 64 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED &&
      write(STDERR_FILENO, message.data(), message.size()) > 0) {
    _exit(1);
  }
  std::raise(signal);
}

void explain_crashes_for_want_of_memory() {
  struct sigaction action{};
  action.sa_handler = blame_memory;
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  for (const int signal : {SIGABRT, SIGSEGV}) {
    struct sigaction earlier{};  // A sanitizer has its own.
    if (sigaction(signal, nullptr, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
      sigaction(signal, &action, nullptr);
  }
}

ParsedArguments parse_global_options(int argc, char** argv) try {
  return parse_arguments(global_options(), {argv + 1, argv + argc});
} catch (const UnknownOption& unknown) {
  Dispatcher({}, argv).refuse_if_left_out("", unknown.spelling);
  throw;
}

int run_program(int argc, char** argv) {
  explain_crashes_for_want_of_memory();
  std::optional<Dispatcher> dispatcher;
  const auto status = guarded([&] {
    const auto global = parse_global_options(argc, argv);
    dispatcher.emplace(plugin_requests(global), argv).run(global);
  });
  if (status.message != nullptr) {
    const std::string command = dispatcher ? dispatcher->command_name() : "";
    std::fprintf(stderr, "perfhost%s%s: %s\n", command.empty() ? "" : " ", command.c_str(),
                 printable_lines(in_plain_words(status.message)).c_str());
  }
  // The system keeps the low byte alone, by which a failure of 256 would pass for success.
  return status.code >= 0 && status.code <= UINT8_MAX ? status.code : 1;
}

}  // namespace
}  // namespace perfhost::host

int main(int argc, char** argv) { return perfhost::host::run_program(argc, argv); }
