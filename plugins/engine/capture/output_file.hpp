#pragma once

#include <string>

#include "kernel/file_descriptor.hpp"

namespace perfhost::capture {

// Where a recording goes. A file has a temporary name until `publish`, so that a failed start
// leaves the previous recording as it was.
class OutputFile {
 public:
  // "-" is standard output.
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  bool is_stream() const { return is_stream_; }
  bool takes_standard_output() const { return takes_standard_output_; }
  kernel::FileDescriptor take_descriptor() { return std::move(file_); }

  // Keeps a previous file as PATH.old.
  void publish();

 private:
  std::string path_;
  std::string temporary_path_;
  kernel::FileDescriptor file_;
  bool is_stream_ = false;
  bool takes_standard_output_ = false;
};

}  // namespace perfhost::capture
