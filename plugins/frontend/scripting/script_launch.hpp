// `script -s FILE.py` is run by the command `script-python`, which another plugin provides. So
// `script` loads no interpreter unless it is asked to, and anybody can add a language.
#pragma once

#include <perfhost/command.hpp>

namespace perfhost::script {

void declare_script_options(Options& options);

// Runs `plain` unless there is one of those options, or an argument.
perfhost_status run_or_hand_over(const perfhost_command& plain, const perfhost_host* host,
                                 const perfhost_invocation* invocation);

template <typename Command>
constexpr auto command_with_scripts(std::string_view name, std::string_view summary) {
  auto provider = command<Command>(name, summary);
  provider.table.run = [](const perfhost_host* host, const perfhost_invocation* invocation) {
    return run_or_hand_over(command<Command>("", "").table, host, invocation);
  };
  return provider;
}

}  // namespace perfhost::script
