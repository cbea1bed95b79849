#pragma once

#include <span>
#include <string>
#include <vector>

#include "command_options.hpp"

namespace perfhost::host {

// What a command's line holds for other plugins, for as long as it runs.
class RunningCommand {
 public:
  struct PluginOption {
    std::string name;
    std::string value;
    std::string origin;
  };

  // Takes the place of `current`, and has its options for plugins too.
  RunningCommand(const RunningCommand*& current, const CommandOptions& options,
                 std::span<const OptionUse> uses)
      : current_(current), outer_(current), passes_to_(options.passes_to()) {
    if (outer_ != nullptr) plugin_options_ = outer_->plugin_options_;
    for (const auto& use : uses) {
      const auto named = options.named(use);
      if (options.is_passed_on(use)) passed_.push_back(named);
      if (options.is_a_plugins(use))
        plugin_options_.push_back({named.name, use.value.value_or(use.negated ? "false" : "true"),
                                   "option --" + named.name});
    }
    current_ = this;
  }
  RunningCommand(const RunningCommand&) = delete;
  RunningCommand& operator=(const RunningCommand&) = delete;
  ~RunningCommand() { current_ = outer_; }

  const std::vector<PluginOption>& plugin_options() const { return plugin_options_; }

  std::span<const CommandOptions::Use> passed_to(const std::string& command) const {
    return command == passes_to_ ? passed_ : std::span<const CommandOptions::Use>();
  }

 private:
  const RunningCommand*& current_;
  const RunningCommand* outer_;
  std::string passes_to_;
  std::vector<CommandOptions::Use> passed_;
  std::vector<PluginOption> plugin_options_;
};

}  // namespace perfhost::host
