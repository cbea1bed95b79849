#include "os/signal_queue.hpp"

#include <sys/signalfd.h>
#include <unistd.h>

namespace perfhost::kernel {

bool is_ignored(int signal_number) {
  struct sigaction action{};
  return sigaction(signal_number, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

SignalQueue::SignalQueue(const std::vector<int>& numbers) {
  sigset_t mask;
  sigemptyset(&mask);
  for (const int number : numbers) sigaddset(&mask, number);
  file_ = FileDescriptor(signalfd(-1, &mask, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!file_) throw_errno("signalfd");
  pthread_sigmask(SIG_BLOCK, &mask, &previous_mask_);
}

SignalQueue::~SignalQueue() {
  while (next()) {
    // Drop what is pending, or it would act now.
  }
  pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr);
}

std::optional<Signal> SignalQueue::next() const {
  signalfd_siginfo info{};
  if (read(file_.get(), &info, sizeof(info)) != sizeof(info)) return std::nullopt;
  return Signal{static_cast<int>(info.ssi_signo), info.ssi_code == SI_KERNEL};
}

}  // namespace perfhost::kernel
