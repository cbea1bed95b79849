#include "spool_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <pwd.h>
#include <sys/file.h>
#include <unistd.h>

#include <perfhost/store.hpp>

#include "os/folder_entry.hpp"
#include "support/content_ids.hpp"
#include "system/sysfs.hpp"

namespace perfhost::agent {
namespace {

namespace fs = std::filesystem;

constexpr auto unfinished_name = "unfinished.part";

kernel::FileDescriptor open_or_make(const fs::path& path) {
  std::error_code ignored;
  if (path.has_parent_path() && path.has_relative_path() &&
      !fs::exists(path.parent_path(), ignored))
    open_or_make(path.parent_path());
  const kernel::FolderEntry entry(path, kernel::FolderEntry::LastLink::followed);
  if (mkdirat(entry.folder().get(), entry.name(), S_IRWXU) != 0 && errno != EEXIST) entry.fail();
  auto folder = entry.open(O_RDONLY | O_DIRECTORY);
  if (!folder) entry.fail();
  return folder;
}

// sudo may have left another user's in the environment.
fs::path folder_of_state() {
  const auto is_own = [](const char* path) {
    struct stat status{};
    return path != nullptr && *path == '/' && stat(path, &status) == 0 &&
           status.st_uid == geteuid();
  };
  if (const char* state = std::getenv("XDG_STATE_HOME"); is_own(state)) return state;
  const auto* user = getpwuid(geteuid());
  for (const char* home : {std::getenv("HOME"), user != nullptr ? user->pw_dir : nullptr}) {
    if (is_own(home)) return fs::path(home) / ".local/state";
  }
  throw Error("this user has no home to keep the spool in: give --spool a folder");
}

}  // namespace

std::string usual_spool_for(const std::string& store) {
  const auto whole =
      scheme_of(store).empty() ? fs::absolute(store).lexically_normal().string() : store;
  return folder_of_state() /
         fmt::format("perfhost/spool-{:016x}", ContentHash().add(whole).value());
}

SpoolFolder::SpoolFolder(std::string path) : path_(std::move(path)), folder_(open_or_make(path_)) {
  const auto status = folder_.status();
  if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    throw Error("another user can write to the spool " + path_ +
                ": give --spool a folder that is this user's alone");
  }
  if (flock(folder_.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) kernel::throw_errno("cannot lock the spool " + path_);
    throw Error("another agent is using the spool " + path_ +
                ": stop that one, or give --spool another folder");
  }
  remove(unfinished_name);
}

std::vector<std::string> SpoolFolder::names() const {
  return kernel::names_in(kernel::path_of_descriptor(folder_));
}

std::uint64_t SpoolFolder::size_of(const std::string& name) const {
  struct stat status{};
  fstatat(folder_.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW);
  return static_cast<std::uint64_t>(status.st_size);
}

std::string SpoolFolder::read(const std::string& name) const {
  const kernel::FileDescriptor file(
      openat(folder_.get(), name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  if (!file) kernel::throw_errno("cannot read it");
  std::string bytes(static_cast<std::size_t>(file.status().st_size), '\0');
  bytes.resize(file.read(bytes));
  return bytes;
}

void SpoolFolder::write(const std::string& name, std::string_view bytes) const try {
  const kernel::FileDescriptor file(openat(
      folder_.get(), unfinished_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file) kernel::throw_errno("cannot write");
  file.write(bytes);
  if (fsync(file.get()) != 0 || !rename(unfinished_name, name)) kernel::throw_errno("cannot write");
} catch (const std::system_error&) {
  remove(unfinished_name);
  throw;
}

bool SpoolFolder::rename(const std::string& name, const std::string& new_name) const {
  if (renameat(folder_.get(), name.c_str(), folder_.get(), new_name.c_str()) != 0) return false;
  fsync(folder_.get());
  return true;
}

void SpoolFolder::remove(const std::string& name) const {
  unlinkat(folder_.get(), name.c_str(), 0);
}

}  // namespace perfhost::agent
