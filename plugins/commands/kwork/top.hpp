// The time of each thread on the CPUs, without that of the interrupts which it suffered.
#pragma once

#include <perfhost/command.hpp>

#include "analysis.hpp"

namespace perfhost::kwork {

class TopCommand {
 public:
  static constexpr auto examples = "perfhost kwork top -C 0-3";

  void declare(Options& options);
  int run(const Invocation& invocation) const;

 private:
  Request request_;
  std::vector<std::string> keys_ = {"rate"};
};

}  // namespace perfhost::kwork
