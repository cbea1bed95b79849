#pragma once

#include <vector>

#include "os/file_descriptor.hpp"

namespace perfhost::kernel {

// Another program that we talk to in lines. Its errors go where ours do, and it ends with this.
class HelperProgram {
 public:
  // The first word is looked for in PATH. Throws std::system_error.
  explicit HelperProgram(std::vector<std::string> words);
  HelperProgram(const HelperProgram&) = delete;
  HelperProgram& operator=(const HelperProgram&) = delete;
  ~HelperProgram();

  // For a few lines. If the program has ended, `read_line` shows that.
  void send(std::string_view text) const;
  std::optional<std::string> read_line();  // Without its newline. Nothing at the end.

 private:
  FileDescriptor socket_;
  pid_t pid_ = 0;
  std::string unread_;
};

}  // namespace perfhost::kernel
