#pragma once

#include <perfhost/host.h>

#include <cstdint>
#include <string>
#include <vector>

#include "help.hpp"
#include "option_parser.hpp"
#include "registry.hpp"
#include "running_command.hpp"
#include "settings.hpp"

namespace perfhost::host {

// The options that come before the command.
enum GlobalOption : std::uint32_t {
  plugin_option,
  plugin_dir_option,
  buildid_dir_option,
  no_pager_option,
  man_option,
  complete_option,
  list_commands_option,
  version_option,
  help_option
};
std::vector<Option> global_options();

// Runs commands, and serves them as their perfhost_host.
class Dispatcher {
 public:
  Dispatcher(const PluginRequests& requests, const char* const* command_line);
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;

  // Runs what the arguments ask for. Throws perfhost::Error unless the exit status is 0.
  void run(const ParsedArguments& global);

  // Throws UsageError with what to use instead, if `word` is a command or an option of perf's that
  // perfhost does not have.
  void refuse_if_left_out(const std::string& command, const std::string& word);

  // The command that the user typed, once it is known to exist.
  const std::string& command_name() const { return command_name_; }
  const perfhost_host& interface() const { return interface_; }

 private:
  // As perfhost_command_call.
  struct Call {
    std::string command;
    std::vector<CommandOptions::Use> options;
    std::vector<std::string> words;
    std::vector<std::string> arguments;
  };

  void run_command(const Call& call);
  ParsedArguments parse_words(const std::string& command, std::span<const Option> options,
                              const std::vector<std::string>& words, Order order);
  void become_verbose(int level, const Entry& command);
  void require_options_alone(const Call& action, const std::string& word);
  void run_for_plugin(const perfhost_command_call& given);
  void complete(const std::string& word, const std::vector<std::string>& earlier_words);
  void show(const HelpPage& page) const;
  std::string version_line() const;
  void warn(const std::string& message) const;
  void warn_of_broken_plugins();
  perfhost_host make_interface();
  static void serve_settings(perfhost_host& host);

  Registry registry_;
  const char* const* command_line_;
  perfhost_host interface_;
  std::string command_name_;
  const RunningCommand* running_ = nullptr;
  Settings settings_;
  std::vector<std::string> setting_problems_;  // Kept until it is known whether -q was given.
  bool quiet_ = false;
  bool shows_man_pages_ = false;
  bool warned_of_broken_plugins_ = false;
};

}  // namespace perfhost::host
