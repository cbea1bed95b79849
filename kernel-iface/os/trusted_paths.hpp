// Root's defence against files and links that another user has left for it to find.
// For any other user, nothing is refused.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <optional>

#include "os/file_descriptor.hpp"

namespace perfhost::kernel {

// For code and settings.
class TrustCheck {
 public:
  // The user who ran sudo is trusted with what they name, but not with what a search finds.
  enum class Choice { named, found };

  // How another user could have put this file there, or changed it. Empty if none could.
  // With what lstat says of it, a file in the folder just passed needs no system call.
  std::string objection_to(const std::string& path, Choice choice,
                           const struct stat& unfollowed = {});

 private:
  bool is_root_ = geteuid() == 0;
  std::optional<std::string> passed_folder_;
};

// For a format that opens its own destination: where that leads now. Throws if it is through
// another user's link.
std::filesystem::path path_to_write(const std::filesystem::path& path);

}  // namespace perfhost::kernel
