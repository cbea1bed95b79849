// The C++ side of command.h. A command is a class with these members:
//
//   static constexpr auto arguments = "[FILE...]";   // only if it takes arguments
//   static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;  // only if it has any
//   static constexpr auto takes_options_of = "sort-key/1,format/1";  // only if it does
//   static constexpr auto passes_options_to = "record";              // only if it does
//   static constexpr auto examples = "perfhost waits -p 42";         // only if it has any
//   static constexpr bool is_everyday = true;        // only to be listed ahead of the others
//   void declare(perfhost::Options&);                // only if it has options
//   int run(const perfhost::Invocation&);            // returns the exit status
#pragma once

#include <perfhost/command.h>

#include <perfhost/host.hpp>
#include <perfhost/options.hpp>
#include <span>

namespace perfhost {

struct Invocation {
  Host host;
  std::vector<std::string> arguments;
  std::vector<std::string> command_line;
};

namespace detail {

inline std::vector<std::string> strings_until_null(const char* const* strings) {
  std::vector<std::string> all;
  while (*strings != nullptr) all.emplace_back(*strings++);
  return all;
}

template <typename Command>
Options options_of(Command& command) {
  Options options;
  if constexpr (requires { command.declare(options); }) command.declare(options);
  return options;
}

template <typename Command>
void run_command(const perfhost_host* host, const perfhost_invocation& invocation) {
  Command command;
  const auto options = options_of(command);
  options.apply_settings(Host(host));
  for (const auto* use : std::span(invocation.options, invocation.option_count)) {
    options.apply(received(use));
  }
  const int status = command.run(Invocation{Host(host), strings_until_null(invocation.arguments),
                                            strings_until_null(invocation.command_line)});
  if (status != 0) throw Error("", status);
}

}  // namespace detail

template <typename Command>
constexpr Provider<perfhost_command> command(std::string_view name, std::string_view summary) {
  auto table = sized<perfhost_command>();
  if constexpr (requires { Command::arguments; }) table.arguments = Command::arguments;
  if constexpr (requires { Command::flags; }) table.flags = Command::flags;
  if constexpr (requires { Command::takes_options_of; })
    table.takes_options_of = Command::takes_options_of;
  if constexpr (requires { Command::passes_options_to; })
    table.passes_options_to = Command::passes_options_to;
  if constexpr (requires { Command::examples; }) table.examples = Command::examples;
  table.describe = [](void* list, void (*add)(void*, const perfhost_option*)) {
    return guarded([&] {
      Command instance;
      detail::options_of(instance).describe(list, add);
    });
  };
  table.run = [](const perfhost_host* host, const perfhost_invocation* invocation) {
    return guarded([&] { detail::run_command<Command>(host, received(invocation)); });
  };
  constexpr bool is_everyday = requires { requires Command::is_everyday; };
  return {PERFHOST_COMMAND_1, name, summary, table, is_everyday ? PERFHOST_COMMAND_EVERYDAY : ""};
}

}  // namespace perfhost
