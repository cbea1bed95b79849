#pragma once

#include <unistd.h>

#include <cstdlib>
#include <string>

#include "kernel/text_scanner.hpp"

namespace perfhost::kernel {

// Whether that is root, this user, or the user who ran sudo.
inline bool is_trusted_owner(uid_t owner) {
  const char* sudo_user = geteuid() == 0 ? std::getenv("SUDO_UID") : nullptr;
  return owner == 0 || owner == geteuid() ||
         (sudo_user != nullptr && std::to_string(owner) == sudo_user);
}

// Does nothing outside sudo. Some file systems have no owners, and the file is good all the same.
inline bool give_to_caller_of_sudo(int file) {
  const char* user = std::getenv("SUDO_UID");
  const char* group = std::getenv("SUDO_GID");
  const auto id = [](const char* text) { return static_cast<id_t>(TextScanner(text).number()); };
  return geteuid() == 0 && user != nullptr &&
         fchown(file, id(user), group != nullptr ? id(group) : static_cast<gid_t>(-1)) == 0;
}

}  // namespace perfhost::kernel
