#pragma once

#include <string>
#include <thread>

#include "os/output_file.hpp"

namespace perfhost::capture {

// Where a recording goes. A file has no name until `publish`, so that a failed start leaves the
// previous recording as it was. Another process that would write it is refused while this lives.
class OutputFile {
 public:
  // "-" is standard output.
  explicit OutputFile(const std::string& path);

  bool is_stream() const { return !file_ || file_->is_direct(); }
  bool takes_standard_output() const { return !file_; }
  kernel::FileDescriptor take_descriptor() const;

  // Keeps a previous file as PATH.old.
  void publish();

 private:
  std::optional<kernel::OutputFile> file_;
  std::jthread freeing_;
};

}  // namespace perfhost::capture
