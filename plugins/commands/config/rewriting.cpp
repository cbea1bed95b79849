#include "rewriting.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>
#include <perfhost/plugin.hpp>
#include <tuple>

#include "kernel/planting.hpp"

namespace perfhost::config {
namespace {

namespace fs = std::filesystem;

mode_t mode_of_new_file() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

void replace(const fs::path& path, std::string_view text) {
  const auto failure = "cannot write " + path.string();
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) throw Error(failure + ": it is not a regular file");
  if (exists && access(path.c_str(), W_OK) != 0) kernel::throw_errno(failure);

  auto temporary = path.string() + ".XXXXXX";
  const kernel::FileDescriptor file(mkostemp(temporary.data(), O_CLOEXEC));
  if (!file) kernel::throw_errno(failure);
  try {
    file.write(text);
    // Only root can give a file away. Anyone else who may write it becomes its owner.
    if (exists) std::ignore = fchown(file.get(), old.st_uid, old.st_gid);
    if (fchmod(file.get(), exists ? old.st_mode & ALLPERMS : mode_of_new_file()) != 0 ||
        fsync(file.get()) != 0 || rename(temporary.c_str(), path.c_str()) != 0) {
      kernel::throw_errno(failure);
    }
  } catch (const std::system_error& error) {
    unlink(temporary.c_str());
    throw Error(failure + ": " + error.code().message());
  }
}

}  // namespace

void rewrite(const perfconfig::File& file, const std::function<std::string(std::string)>& edit) {
  const auto path = kernel::path_to_write(file.path);
  // The lock is on the folder, since the file is replaced.
  const kernel::FileDescriptor folder(open(path.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  flock(folder.get(), LOCK_EX);
  const auto text = edit(file.read());
  if (text.size() > perfconfig::size_limit) throw Error(file.path + " would be over 1 MiB");
  replace(path, text);
}

}  // namespace perfhost::config
