// A row for each work on each CPU.
#pragma once

#include <perfhost/command.hpp>

#include "analysis.hpp"

namespace perfhost::kwork {

class ReportCommand {
 public:
  static constexpr auto examples = "perfhost kwork report -s max -S";

  void declare(Options& options);
  int run(const Invocation& invocation) const;

 private:
  Request request_;
  std::vector<std::string> keys_ = {"runtime", "max", "count"};
  bool with_summary_ = false;
};

class LatencyCommand {
 public:
  static constexpr auto examples = "perfhost kwork latency -k workqueue";

  void declare(Options& options);
  int run(const Invocation& invocation) const;

 private:
  Request request_;
  std::vector<std::string> keys_ = {"avg", "max", "count"};
};

}  // namespace perfhost::kwork
