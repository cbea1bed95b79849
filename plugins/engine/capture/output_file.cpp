#include "capture/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <perfhost/plugin.hpp>

namespace perfhost::capture {

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  if (path_.empty()) throw UsageError("the output file has no name");
  struct stat status{};
  if (path_ == "-") {
    if (isatty(STDOUT_FILENO) != 0) throw UsageError("-o - would write binary data to a terminal");
    file_ = kernel::FileDescriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
    is_stream_ = true;
  } else if (stat(path_.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    file_ = kernel::FileDescriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    is_stream_ = true;
  } else {
    auto pattern = path_ + ".XXXXXX";
    file_ = kernel::FileDescriptor(mkostemp(pattern.data(), O_CLOEXEC));
    if (file_) temporary_path_ = std::move(pattern);
  }
  if (!file_) kernel::throw_errno("cannot write " + path_);
}

OutputFile::~OutputFile() {
  if (!temporary_path_.empty()) unlink(temporary_path_.c_str());
}

void OutputFile::publish() {
  if (temporary_path_.empty()) return;
  const auto old_path = path_ + ".old";
  struct stat status{};
  if (stat(path_.c_str(), &status) == 0 && status.st_size != 0) {
    // ext4 flushes a file that is renamed over another, which would stall the start.
    unlink(old_path.c_str());
    if (std::rename(path_.c_str(), old_path.c_str()) != 0) {
      kernel::throw_errno("cannot keep the previous recording as " + old_path);
    }
  }
  if (std::rename(temporary_path_.c_str(), path_.c_str()) != 0) {
    kernel::throw_errno("cannot write " + path_);
  }
  temporary_path_.clear();
}

}  // namespace perfhost::capture
