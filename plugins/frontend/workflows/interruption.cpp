#include "frontend/workflows/interruption.hpp"

#include <atomic>
#include <csignal>
#include <perfhost/plugin.hpp>

namespace perfhost::frontend {
namespace {

std::atomic<int> noted_signal;  // A handler can reach nothing but a global.

}  // namespace

void defer_interruption() {
  struct sigaction noting{};
  noting.sa_handler = [](int number) { noted_signal = number; };
  noting.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction earlier{};
    sigaction(number, nullptr, &earlier);
    if (earlier.sa_handler != SIG_IGN) sigaction(number, &noting, nullptr);  // As under nohup.
  }
}

void stop_if_interrupted() {
  if (noted_signal != 0) throw Error("", 128 + noted_signal);
}

}  // namespace perfhost::frontend
