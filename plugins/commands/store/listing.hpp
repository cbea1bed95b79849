#pragma once

#include <perfhost/command.hpp>

namespace perfhost::store_command {

class ListCommand {
 public:
  static constexpr auto examples = "perfhost store list 'profiles.db?service=api&since=1d' -s host";
  static constexpr auto arguments = "STORE[?SELECTION]";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;

  void declare(Options& options);
  int run(const Invocation& invocation) const;

 private:
  std::string labels_ = "service";
  std::string format_ = "text";
};

}  // namespace perfhost::store_command
