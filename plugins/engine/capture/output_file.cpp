#include "capture/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <perfhost/plugin.hpp>

#include "kernel/planting.hpp"
#include "kernel/sudo.hpp"

namespace perfhost::capture {

namespace {

// As /dev/stdout is. Renaming that to .old would break the machine.
bool is_standard_output(const struct stat& file) {
  struct stat output{};
  return fstat(STDOUT_FILENO, &output) == 0 && !S_ISCHR(output.st_mode) &&
         output.st_dev == file.st_dev && output.st_ino == file.st_ino;
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  if (path_.empty()) throw UsageError("the output file has no name");
  struct stat status{};
  const bool exists = stat(path_.c_str(), &status) == 0;
  if (path_ == "-" || (exists && is_standard_output(status))) {
    if (isatty(STDOUT_FILENO) != 0) throw UsageError("a recording is not for a terminal");
    file_ = kernel::FileDescriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
    is_stream_ = takes_standard_output_ = true;
  } else if (exists && !S_ISREG(status.st_mode)) {
    file_ = kernel::open_to_write(path_, 0);
    is_stream_ = true;
  } else if (exists && status.st_size == 0 && !std::filesystem::is_symlink(path_)) {
    // A placeholder that the caller made, perhaps in a folder that we may not write.
    file_ = kernel::open_to_write(path_, 0);
  } else {
    if (exists && std::filesystem::is_directory(path_ + ".old")) {
      throw Error("cannot keep the previous recording: " + path_ + ".old is a folder");
    }
    // A link at the path itself is replaced, not followed.
    std::string pattern =
        kernel::path_to_write(std::filesystem::path(path_).replace_filename(".perfhost-XXXXXX"));
    file_ = kernel::FileDescriptor(mkostemp(pattern.data(), O_CLOEXEC));
    if (file_) temporary_path_ = std::move(pattern);
    if (file_) kernel::give_to_caller_of_sudo(file_.get());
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
