#pragma once

#include <cstdint>

namespace perfhost::agent {

// Watches the agent's resident memory.
class MemoryKeeper {
 public:
  explicit MemoryKeeper(std::uint64_t most_bytes) : most_bytes_(most_bytes) {}

  // The pages of programs that have been read count as ours for as long as they are mapped.
  void release_files_if_many();
  // Even with all given back that can be. It says so the first time.
  bool is_over_limit();

 private:
  void release_files();

  std::uint64_t most_bytes_;
  std::uint64_t lasting_file_bytes_ = 0;  // Our own code, and the kernel's buffers.
  bool has_told_ = false;
};

}  // namespace perfhost::agent
