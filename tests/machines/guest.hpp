#pragma once

#include <sys/utsname.h>

#include <cstdio>
#include <cstdlib>

#include "support/sandbox.hpp"

namespace perfhost::test {

class Guest : public Sandbox {
 protected:
  void SetUp() override {
    if (std::getenv("PERFHOST_GUEST") == nullptr) GTEST_SKIP() << "run './build.sh machines'";
  }

  static bool is_linux_at_least(int major, int minor) {
    utsname names{};
    uname(&names);
    char* rest = nullptr;
    const long own_major = std::strtol(names.release, &rest, 10);
    return std::pair(own_major, std::strtol(rest + 1, nullptr, 10)) >=
           std::pair<long, long>(major, minor);
  }

  // The first column of `stat`, line by line.
  std::vector<double> counted(const std::string& arguments) const {
    std::vector<double> counts;
    for (const auto& line : lines_of("perfhost stat -x, -o counts " + arguments + "; cat counts"))
      counts.push_back(std::strtod(line.c_str(), nullptr));
    return counts;
  }

  // Samples by stack, each from `main` inward. Those that have no `main` are under "".
  Counts stacks_from_main(long period = 1) const {
    Counts counts;
    for (const auto& line : lines_of("perfhost export -f --format folded")) {
      const auto blank = line.rfind(' ');
      const auto main = line.find(";main");
      counts[main < blank ? line.substr(main + 1, blank - main - 1) : ""] +=
          std::stol(line.substr(blank)) / period;
    }
    return counts;
  }

  // The share of tree::three_quarters in a recording of `tree-optimised time`.
  double share_of_three_quarters() const {
    long heavy = 0;
    long light = 0;
    for (const auto& [stack, count] : stacks_from_main()) {
      if (stack.starts_with("main;tree::three_quarters;tree::spin")) heavy += count;
      if (stack.starts_with("main;tree::one_quarter;tree::spin")) light += count;
    }
    EXPECT_GT(samples_by("sym")["[.] tree::spin"], 50);
    return static_cast<double>(heavy) / static_cast<double>(heavy + light);
  }
};

}  // namespace perfhost::test
