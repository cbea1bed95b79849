#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "os/file_descriptor.hpp"

namespace perfhost::capture {

// The pipe of --control, on which another program sends a command a line.
class ControlChannel {
 public:
  ControlChannel() = default;
  // "fd:COMMANDS[,ACKS]" or "fifo:COMMANDS[,ACKS]".
  explicit ControlChannel(std::string_view description);

  // Negative, which poll ignores, if there is none or its writer has gone.
  int descriptor() const { return commands_.get(); }

  // Call this when the descriptor can be read. It answers "ping" itself.
  using Handlers = std::map<std::string, std::function<void()>>;
  void serve(const Handlers& handlers, const std::function<void(const std::string&)>& warn);

 private:
  void receive();
  std::optional<std::string> next_command();

  kernel::FileDescriptor commands_;
  kernel::FileDescriptor acknowledgements_;
  std::string received_;
};

}  // namespace perfhost::capture
