#include "engine/symbols/store/folder_owner.hpp"

#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include <optional>

#include "os/sudo.hpp"

namespace perfhost::cache {
namespace {

// The folder, or the nearest above it that exists. Further up, only the sudo user's count.
std::optional<struct stat> users_folder(const std::filesystem::path& folder) {
  bool is_nearest = true;
  for (auto path = folder; path.has_relative_path(); path = path.parent_path()) {
    struct stat status{};
    if (lstat(path.c_str(), &status) != 0) continue;
    if (status.st_uid == 0) stat(path.c_str(), &status);
    if (status.st_uid != 0 && (is_nearest || kernel::is_trusted_owner(status.st_uid))) {
      return status;
    }
    is_nearest = false;
  }
  return std::nullopt;
}

}  // namespace

AsFolderOwner::AsFolderOwner(const std::filesystem::path& folder) {
  const auto status = geteuid() == 0 ? users_folder(folder) : std::nullopt;
  if (!status) return;
  owner_ = status->st_uid;
  previous_group_ = static_cast<gid_t>(setfsgid(status->st_gid));
  previous_user_ = static_cast<uid_t>(setfsuid(owner_));
}

AsFolderOwner::~AsFolderOwner() {
  if (owner_ == 0) return;
  setfsuid(previous_user_);
  setfsgid(previous_group_);
}

bool AsFolderOwner::is_stranger() const { return !kernel::is_trusted_owner(owner_); }

}  // namespace perfhost::cache
