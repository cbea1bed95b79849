#pragma once

#include <string>

#include "os/file_descriptor.hpp"
#include "perf/clocks.hpp"

namespace perfhost::capture {

// Reads a file as a JIT adds to it, and starts again if the JIT does.
class JitTail {
 public:
  // Passes over what the file holds now.
  void skip(const kernel::FileDescriptor& file);

  struct News {
    std::string bytes;
    bool starts_file = false;
    bool is_all = true;
  };
  News read(const kernel::FileDescriptor& file, std::size_t most);
  bool has_read(const struct stat& status) const;
  std::uint64_t offset() const { return position_.offset; }
  // Goes back to the first byte that was not skipped.
  void rewind();

 private:
  bool is_continued_by(const kernel::FileDescriptor& file, const struct stat& status) const;
  void move_to(const kernel::FileDescriptor& file, const struct stat& status, std::uint64_t offset);

  struct Position {
    ino_t inode = 0;
    std::uint64_t offset = 0;
    std::string bytes_before;
  };
  Position position_;
  Position start_;
  kernel::Date modified_ = 0;
};

}  // namespace perfhost::capture
