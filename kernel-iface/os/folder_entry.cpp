#include "os/folder_entry.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <climits>
#include <deque>

#include "os/sudo.hpp"

namespace perfhost::kernel {

FolderEntry::FolderEntry(const std::filesystem::path& path, LastLink last_link) : path_(path) {
  constexpr int most_followed = 40;  // As for the kernel.
  std::deque<std::filesystem::path> ahead(path.begin(), path.end());
  errno = ENOENT;
  if (ahead.empty()) fail();
  if (path.is_relative()) enter(".", 0);
  for (int links = 0;;) {
    name_ = ahead.front().empty() ? "." : ahead.front();
    ahead.pop_front();
    const bool is_last = ahead.empty();
    if (is_last && last_link == LastLink::kept) return;
    if (const auto target = link_target()) {
      errno = ELOOP;
      if (++links > most_followed) fail();
      ahead.insert(ahead.begin(), target->begin(), target->end());
    } else if (is_last) {
      return;
    } else {
      enter(name(), folder_ && is_in_procfs() ? 0 : O_NOFOLLOW);
    }
  }
}

void FolderEntry::enter(const char* name, int flags) {
  FileDescriptor next(
      openat(folder_ ? folder_->get() : AT_FDCWD, name, flags | O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!next) fail();
  folder_ = std::make_shared<FileDescriptor>(std::move(next));
}

// The owner and the text come from one descriptor, and so from one link.
std::optional<std::filesystem::path> FolderEntry::link_target() const {
  if (name_ == "/") return std::nullopt;
  const auto link = open(O_PATH);
  if (!link || !S_ISLNK(link.status().st_mode)) return std::nullopt;
  const uid_t owner = link.status().st_uid;
  if (geteuid() == 0 ? !is_trusted_owner(owner) : is_planted(link.status())) {
    throw std::runtime_error("cannot write " + path_ + ": the path leads through " + name_ +
                             ", a link that user " + std::to_string(owner) + " made");
  }
  std::string text(PATH_MAX, '\0');
  const ssize_t length = readlinkat(link.get(), "", text.data(), text.size());
  if (length <= 0) fail();
  return text.substr(0, static_cast<std::size_t>(length));
}

FolderEntry FolderEntry::beside(const std::string& name) const {
  auto other = *this;
  other.name_ = name;
  other.path_ = std::filesystem::path(path_).replace_filename(name);
  return other;
}

bool FolderEntry::is_in_procfs() const {
  struct statfs filesystem{};
  return fstatfs(folder_->get(), &filesystem) == 0 && filesystem.f_type == PROC_SUPER_MAGIC;
}

bool FolderEntry::is_planted(const struct stat& file) const {
  if (is_trusted_owner(file.st_uid)) return false;
  const auto around = folder_->status();
  return (around.st_mode & S_ISVTX) != 0 && file.st_uid != around.st_uid;
}

std::optional<struct stat> FolderEntry::status() const {
  struct stat found{};
  const int flags = is_in_procfs() ? 0 : AT_SYMLINK_NOFOLLOW;
  if (fstatat(folder_->get(), name(), &found, flags) == 0) return found;
  if (errno != ENOENT) fail();
  return std::nullopt;
}

FileDescriptor FolderEntry::open(int flags, mode_t mode) const {
  if (!is_in_procfs()) flags |= O_NOFOLLOW;
  return FileDescriptor(openat(folder_->get(), name(), flags | O_CLOEXEC | O_NOCTTY, mode));
}

void FolderEntry::fail() const { throw_errno("cannot write " + path_); }

std::string path_of_descriptor(const FileDescriptor& file) {
  return "/proc/self/fd/" + std::to_string(file.get());
}

}  // namespace perfhost::kernel
