// `script -s FILE.py` is run by the command `script-python`, which another plugin provides. So
// `script` loads no interpreter unless it is asked to, and anybody can add a language.
#pragma once

#include <optional>
#include <perfhost/command.hpp>
#include <string>
#include <vector>

namespace perfhost::script {

// The options with which `script` runs something else than its own printer.
class ScriptLaunch {
 public:
  void declare(Options& options);

  // Adds the other options of `script`, to be passed on to a language's command.
  void include(Options& options, Options others);

  // False if none of that was asked for.
  bool run(const Invocation& invocation) const;

 private:
  void run_language(const Invocation& invocation, const std::string& language,
                    const std::optional<std::string>& path) const;

  std::optional<std::string> script_;
  std::optional<std::string> skeleton_;
  bool records_all_cpus_ = false;
  bool lists_scripts_ = false;
  bool lists_dlfilters_ = false;
  std::vector<NamedOption> others_;
};

}  // namespace perfhost::script
