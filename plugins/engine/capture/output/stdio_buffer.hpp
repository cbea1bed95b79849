#pragma once

#include <optional>
#include <string>

#include "os/file_descriptor.hpp"
#include "system/machine.hpp"

namespace perfhost::capture {

// What another process has written to a file through glibc's stdio, but not yet flushed. V8 holds
// back the end of its jitdump so, which names its newest code, and loses it when it is killed.
class StdioBuffer {
 public:
  // Nothing if the process has no such stream, or its memory may not be read.
  static std::optional<StdioBuffer> find(const kernel::Machine& machine, int pid,
                                         const kernel::FileDescriptor& file);

  // The bytes that follow the file's first `size`. Nothing if it is being flushed, or is gone.
  std::optional<std::string> read(const kernel::FileDescriptor& file, std::uint64_t size) const;

 private:
  StdioBuffer(kernel::FileDescriptor memory, std::uint64_t stream, int descriptor)
      : memory_(std::move(memory)), stream_(stream), descriptor_(descriptor) {}

  kernel::FileDescriptor memory_;
  std::uint64_t stream_;  // The address of its FILE.
  int descriptor_;
};

}  // namespace perfhost::capture
