#include "pending_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>
#include <system_error>

#include "kernel/planting.hpp"
#include "kernel/sudo.hpp"

namespace perfhost::exporting {
namespace {

std::filesystem::path unused_name_beside(std::filesystem::path path) {
  return path.replace_filename(".perfhost-" + std::to_string(std::random_device()()));
}

// Only root can give a file away, and the file is good all the same.
bool take_after(int file, const struct stat& older) {
  const bool has_owner = fchown(file, older.st_uid, older.st_gid) == 0;
  return fchmod(file, older.st_mode & ACCESSPERMS) == 0 && has_owner;
}

}  // namespace

PendingFile::PendingFile(const std::string& path) : path_(path) {
  struct stat older{};
  const bool exists = stat(path.c_str(), &older) == 0;
  const bool is_direct = exists && !S_ISREG(older.st_mode);
  if (exists && access(path.c_str(), W_OK) != 0) fail();
  if (!is_direct) target_ = kernel::path_to_write(path);
  if (exists && target_.native().starts_with("/proc/")) target_ = canonical(target_);
  const int file = is_direct ? fcntl(kernel::open_to_write(path, 0).get(), F_DUPFD_CLOEXEC, 0)
                             : open_unpublished();
  if (file < 0) fail();
  if (exists && !is_direct) take_after(file, older);
  if (!exists) kernel::give_to_caller_of_sudo(file);
  stream_.reset(fdopen(file, "w"));
  if (!stream_) fail();
}

PendingFile::~PendingFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

// A file without a name vanishes however the process ends. NFS and a few others cannot make one.
int PendingFile::open_unpublished() {
  const int nameless = open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (nameless >= 0 || errno != EOPNOTSUPP) return nameless;
  const auto name = unused_name_beside(target_);
  const int named = open(name.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  if (named >= 0) temporary_ = name;
  return named;
}

void PendingFile::publish() {
  if (!target_.empty() && temporary_.empty()) {
    const auto nameless = "/proc/self/fd/" + std::to_string(fileno(stream()));
    const auto name = unused_name_beside(target_);
    if (linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
    temporary_ = name;
  }
  if (std::fclose(stream_.release()) != 0) fail();
  if (!target_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

void PendingFile::fail() const {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
}

}  // namespace perfhost::exporting
