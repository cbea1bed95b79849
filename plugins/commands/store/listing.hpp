#pragma once

#include <perfhost/command.hpp>

namespace perfhost::store_command {

class ListCommand {
 public:
  static constexpr auto arguments = "STORE";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;

  void declare(Options& options);
  int run(const Invocation& invocation) const;

 private:
  std::string labels_ = "service";
  std::string format_ = "text";
};

}  // namespace perfhost::store_command
