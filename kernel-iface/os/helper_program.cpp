#include "os/helper_program.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

namespace perfhost::kernel {

// Unlike a pipe, a socket can be written to without the risk of SIGPIPE.
HelperProgram::HelperProgram(std::vector<std::string> words) {
  const auto failure = "cannot run " + words.front();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno(failure);
  socket_ = FileDescriptor(ends[0]);
  const FileDescriptor far_end(ends[1]);
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t index = 0; index < words.size(); ++index) arguments[index] = words[index].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, far_end.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, far_end.get(), STDOUT_FILENO);
  const int error = posix_spawnp(&pid_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) throw_errno(failure);
}

HelperProgram::~HelperProgram() {
  if (waitpid(pid_, nullptr, WNOHANG) != 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void HelperProgram::send(std::string_view text) const {
  ::send(socket_.get(), text.data(), text.size(), MSG_NOSIGNAL);
}

std::optional<std::string> HelperProgram::read_line() {
  std::size_t end = unread_.find('\n');
  for (std::array<char, 4096> buffer{}; end == std::string::npos;) {
    const ssize_t count = recv(socket_.get(), buffer.data(), buffer.size(), 0);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return std::nullopt;
    const std::size_t searched = unread_.size();
    end = unread_.append(buffer.data(), static_cast<std::size_t>(count)).find('\n', searched);
  }
  auto line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  return line;
}

}  // namespace perfhost::kernel
