#include "engine/capture/open/control_channel.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <perfhost/options.hpp>
#include <perfhost/suggest.hpp>

#include "support/text_scanner.hpp"

namespace perfhost::capture {
namespace {

using namespace std::string_view_literals;
constexpr std::size_t longest_command = 4096;

kernel::FileDescriptor open_end(bool is_fifo, std::string_view name) {
  // Opened both ways, a FIFO neither waits for its other end nor closes when that does.
  kernel::FileDescriptor end(is_fifo ? open(std::string(name).c_str(), O_RDWR | O_CLOEXEC)
                                     : fcntl(parse_number<int>(name), F_DUPFD_CLOEXEC, 0));
  if (!end) kernel::throw_errno("--control: cannot open '" + std::string(name) + "'");
  if (is_fifo && !S_ISFIFO(end.status().st_mode)) {
    throw UsageError("--control: '" + std::string(name) + "' is not a FIFO: make one with mkfifo");
  }
  return end;
}

}  // namespace

ControlChannel::ControlChannel(std::string_view description) {
  TextScanner parts(description);
  const auto kind = parts.until(':');
  if (kind != "fd" && kind != "fifo") {
    throw UsageError("--control takes fd:COMMANDS[,ACKS] or fifo:COMMANDS[,ACKS]");
  }
  commands_ = open_end(kind == "fifo", parts.until(','));
  if (!parts.done()) acknowledgements_ = open_end(kind == "fifo", parts.rest());
}

void ControlChannel::receive() {
  std::array<char, longest_command> buffer;
  const std::size_t count = commands_.read_some(buffer);
  received_.append(buffer.data(), count);
  if (count == 0) commands_ = {};
  if (count == 0 || received_.size() > 2 * longest_command) received_ += '\n';
}

std::optional<std::string> ControlChannel::next_command() {
  for (;;) {
    const auto end = received_.find_first_of("\n\0"sv);
    if (end == std::string::npos) return std::nullopt;
    const auto line = received_.substr(0, end);
    received_.erase(0, end + 1);
    const auto last = line.find_last_not_of(" \t\r");
    if (last != std::string::npos) return line.substr(0, last + 1);
  }
}

void ControlChannel::serve(const Handlers& handlers,
                           const std::function<void(const std::string&)>& warn) {
  receive();
  while (const auto command = next_command()) {
    if (const auto handler = handlers.find(*command); handler != handlers.end()) {
      handler->second();
    } else if (command != "ping") {
      std::vector<std::string> known = {"ping"};
      for (const auto& [name, each] : handlers) known.push_back(name);
      warn("--control: " + unknown_name_message("command", *command, known));
    }
    // perf sends the NUL too, and its clients read five bytes.
    if (acknowledgements_) acknowledgements_.write("ack\n\0"sv);
  }
}

}  // namespace perfhost::capture
