#pragma once

#include <cstdint>
#include <ctime>
#include <string>

#include "os/file_descriptor.hpp"

namespace perfhost::perfdata {

// An open recording: a regular file, a folder of them, or a stream that can be read only once.
struct Input {
  std::string name;  // For messages.
  kernel::FileDescriptor file;
  bool seekable = false;
  std::uint64_t size = 0;        // 0 for a stream.
  std::string folder;            // Where further files of records may be.
  std::uint64_t part_bytes = 0;  // Of those.
  timespec modified{};           // For a stream, 0.
  // Whether to read the records as they are stored, round marks included, rather than by time.
  bool in_stored_order = false;
  // Whether a stream is to be made seekable if it holds a hardware trace, which is read twice.
  bool keeps_trace = false;

  std::string peeked;  // The start of a stream, which has been taken from `file`.

  // "-" is standard input. An empty path is a pipe there if there is one, or perf.data.
  // Without `force`, a file that another user could have planted is refused.
  static Input open(const std::string& path, bool force);

  // Up to so many of its first bytes. A stream keeps them for whoever reads it next.
  std::string peek(std::size_t count);

  // Copies the rest of a stream, after the `consumed` bytes, into a nameless temporary file.
  void make_seekable(std::string_view consumed);
};

}  // namespace perfhost::perfdata
