#include "frontend/terminal/terminal_guard.hpp"

#include <termios.h>
#include <unistd.h>

#include <array>

#include "os/signal_queue.hpp"

namespace perfhost::terminal {
namespace {

constexpr std::array fatal_signals = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGTRAP, SIGABRT,
                                      SIGBUS,  SIGFPE,  SIGUSR1, SIGSEGV, SIGUSR2, SIGPIPE,
                                      SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ, SIGSYS};

// A signal handler can reach nothing but a global.
struct {
  int descriptor;
  termios modes;
  std::array<char, 256> farewell;
  std::size_t farewell_size;
} saved;

void restore_and_die(int number) {
  [[maybe_unused]] const auto written =
      write(STDOUT_FILENO, saved.farewell.data(), saved.farewell_size);
  tcsetattr(saved.descriptor, TCSANOW, &saved.modes);
  raise(number);
}

// As the reader of binaries does, when one shrinks.
bool recovers_from(int number) {
  struct sigaction action{};
  return sigaction(number, nullptr, &action) == 0 && (action.sa_flags & SA_SIGINFO) != 0;
}

}  // namespace

TerminalGuard::TerminalGuard(int descriptor) {
  saved = {descriptor};
  tcgetattr(descriptor, &saved.modes);
  struct sigaction action{};
  action.sa_handler = restore_and_die;
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  sigaddset(&action.sa_mask, SIGTTOU);  // Or a job in the background would stop, and not end.
  for (const int number : fatal_signals) {
    if (kernel::is_ignored(number) || (number == SIGBUS && recovers_from(number))) continue;
    auto& earlier = earlier_actions_.emplace_back();
    earlier.first = number;
    sigaction(number, &action, &earlier.second);
  }
}

TerminalGuard::~TerminalGuard() {
  tcsetattr(saved.descriptor, TCSANOW, &saved.modes);
  for (const auto& [number, action] : earlier_actions_) sigaction(number, &action, nullptr);
}

void TerminalGuard::add_farewell(std::string_view sequence) {
  saved.farewell_size += sequence.copy(saved.farewell.data() + saved.farewell_size,
                                       saved.farewell.size() - saved.farewell_size);
}

}  // namespace perfhost::terminal
