#pragma once

#include <unistd.h>

#include <cstdlib>
#include <optional>
#include <string>

#include "support/text_scanner.hpp"

namespace perfhost::kernel {

// Nothing outside sudo.
inline std::optional<uid_t> caller_of_sudo() {
  const char* user = geteuid() == 0 ? std::getenv("SUDO_UID") : nullptr;
  if (user == nullptr) return std::nullopt;
  return static_cast<uid_t>(TextScanner(user).number());
}

// Whether that is root, this user, or the user who ran sudo.
inline bool is_trusted_owner(uid_t owner) {
  return owner == 0 || owner == geteuid() || owner == caller_of_sudo();
}

// Does nothing outside sudo. Some file systems have no owners, and the file is good all the same.
inline bool give_to_caller_of_sudo(int file) {
  const auto user = caller_of_sudo();
  const char* group = std::getenv("SUDO_GID");
  return user && fchown(file, *user,
                        group != nullptr ? static_cast<gid_t>(TextScanner(group).number())
                                         : static_cast<gid_t>(-1)) == 0;
}

}  // namespace perfhost::kernel
