#pragma once

#include <csignal>
#include <string_view>
#include <utility>
#include <vector>

namespace perfhost::terminal {

// Puts a terminal's modes back as they are now: when it is destroyed, or when a signal, a crash
// included, ends the process first. Only one may exist at a time.
class TerminalGuard {
 public:
  explicit TerminalGuard(int descriptor);
  TerminalGuard(const TerminalGuard&) = delete;
  TerminalGuard& operator=(const TerminalGuard&) = delete;
  ~TerminalGuard();

  // Adds to what such a signal writes to standard output.
  void add_farewell(std::string_view sequence);

 private:
  std::vector<std::pair<int, struct sigaction>> earlier_actions_;
};

}  // namespace perfhost::terminal
