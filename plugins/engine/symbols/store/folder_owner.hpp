#pragma once

#include <sys/types.h>

#include <filesystem>

namespace perfhost::cache {

// While this lives, root's thread works on files as the user whose folder it is. So nothing of
// root's is left in a home, and no link that the user planted there leads root elsewhere.
class AsFolderOwner {
 public:
  explicit AsFolderOwner(const std::filesystem::path& folder);
  AsFolderOwner(const AsFolderOwner&) = delete;
  AsFolderOwner& operator=(const AsFolderOwner&) = delete;
  ~AsFolderOwner();

  // Whether that user is neither this one nor the one who ran sudo.
  bool is_stranger() const;

 private:
  uid_t owner_ = 0;  // 0 if nothing was changed.
  uid_t previous_user_ = 0;
  gid_t previous_group_ = 0;
};

}  // namespace perfhost::cache
