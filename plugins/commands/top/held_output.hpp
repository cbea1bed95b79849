#pragma once

#include <functional>

#include "os/file_descriptor.hpp"

namespace perfhost {

// Keeps a workload off the terminal that the display has taken. It reads nothing from there, and
// what it would print there waits in a temporary file until this is destroyed.
class HeldOutput {
 public:
  // `fork` makes the process, which inherits the replacements.
  explicit HeldOutput(const std::function<void()>& fork);
  HeldOutput(const HeldOutput&) = delete;
  HeldOutput& operator=(const HeldOutput&) = delete;
  ~HeldOutput();

 private:
  kernel::FileDescriptor file_;
};

}  // namespace perfhost
