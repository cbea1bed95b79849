// The programs and libraries in which a function may be.
#pragma once

#include <deque>
#include <perfhost/host.hpp>
#include <span>

#include "engine/probes/program.hpp"

namespace perfhost::calls {

// Each gives programs before their libraries.
std::vector<std::string> files_of_processes(const kernel::Machine& machine,
                                            std::span<const int> pids);
// Without what it will load with dlopen. Throws Error if there is no such command.
std::vector<std::string> files_of_command(const std::string& command);

// A file that stays open, so that the probes go into the very build that was read.
struct LoadedFile {
  kernel::FileDescriptor descriptor;
  probes::Program program;

  std::string path_for_probes() const;
};

// Reads each file on first use.
class LoadedFiles {
 public:
  LoadedFiles(const Host& host, std::vector<std::string> paths);

  // Null past the last. Files that are not ELF are left out.
  LoadedFile* at(std::size_t index);

 private:
  symbols::Origin origin_;
  probes::Demangle demangle_;
  std::vector<std::string> paths_;
  std::size_t tried_ = 0;
  std::deque<LoadedFile> files_;
};

}  // namespace perfhost::calls
