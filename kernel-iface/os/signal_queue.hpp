#pragma once

#include <csignal>
#include <optional>
#include <vector>

#include "os/file_descriptor.hpp"

namespace perfhost::kernel {

struct Signal {
  int number;
  bool from_terminal;  // Then the whole foreground process group has had it too.
};

bool is_ignored(int signal_number);

// While it lives, the given signals do not act. They wait on a descriptor that can be polled.
// Make it before any thread, so that they inherit the blocking.
class SignalQueue {
 public:
  explicit SignalQueue(const std::vector<int>& numbers);
  SignalQueue(const SignalQueue&) = delete;
  SignalQueue& operator=(const SignalQueue&) = delete;
  ~SignalQueue();

  int descriptor() const { return file_.get(); }
  const sigset_t& previous_mask() const { return previous_mask_; }
  std::optional<Signal> next() const;

 private:
  sigset_t previous_mask_{};
  FileDescriptor file_;
};

}  // namespace perfhost::kernel
