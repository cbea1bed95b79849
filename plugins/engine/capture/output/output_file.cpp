#include "engine/capture/output/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <memory>
#include <perfhost/plugin.hpp>

#include "engine/base/executor.hpp"

namespace perfhost::capture {

OutputFile::OutputFile(const std::string& path) {
  if (path.empty()) throw UsageError("the output file has no name");
  struct stat status{};
  if (path == "-" ||
      (stat(path.c_str(), &status) == 0 && kernel::is_open_as(status, STDOUT_FILENO))) {
    if (isatty(STDOUT_FILENO) != 0) throw UsageError("a recording is not for a terminal");
    return;
  }
  file_.emplace(path, kernel::OutputRules{.earlier = kernel::EarlierFile::kept_as_old,
                                          .mode = 0600,
                                          .last_link = kernel::FolderEntry::LastLink::kept});
}

kernel::FileDescriptor OutputFile::take_descriptor() const {
  if (file_) return file_->another_descriptor();
  kernel::FileDescriptor copy(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  if (!copy) kernel::throw_errno("cannot write to standard output");
  return copy;
}

void OutputFile::publish() {
  if (!file_) return;
  // Whoever closes the file that this replaces waits while it is freed, and buffers would overflow.
  auto oldest = std::make_shared<kernel::FileDescriptor>(
      open((file_->path() + ".old").c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  file_->publish();
  if (*oldest && oldest->status().st_size > 1 << 20)
    freeing_ = start_thread([last = std::move(oldest)](const std::stop_token&) { *last = {}; });
}

}  // namespace perfhost::capture
