#include "os/trusted_paths.hpp"

#include <dlfcn.h>
#include <link.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <deque>

#include "os/folder_entry.hpp"
#include "os/sudo.hpp"

namespace perfhost::kernel {
namespace {

namespace fs = std::filesystem;

constexpr int most_links = 40;  // As for the kernel.

// Such a link may lead to a pipe or a deleted file, which its text does not.
bool is_link_in_procfs(const fs::path& path) {
  struct statfs filesystem{};
  return statfs(path.parent_path().c_str(), &filesystem) == 0 &&
         filesystem.f_type == PROC_SUPER_MAGIC;
}

// The file that this code is in: the program, or the Python module. Whoever can change it needs no
// plugin to take over.
struct OwnProgram {
  OwnProgram() {
    Dl_info symbol{};
    link_map* object = nullptr;
    dladdr1(&most_links, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
    const bool is_library = object != nullptr && *object->l_name != '\0';
    std::error_code absent;
    path = fs::canonical(is_library ? object->l_name : "/proc/self/exe", absent);
    stat(path.c_str(), &status);
  }

  std::string path;
  struct stat status{};
};

std::string objection_to_part(const std::string& part, const struct stat& status,
                              TrustCheck::Choice choice) {
  using Choice = TrustCheck::Choice;
  static const OwnProgram program;
  if (program.path.starts_with(part.ends_with('/') ? part : part + '/')) return {};
  const uid_t owner = status.st_uid;
  const bool is_trusted = choice == Choice::named ? is_trusted_owner(owner) : owner == 0;
  if (!is_trusted && owner != program.status.st_uid) {
    return part + " belongs to user " + std::to_string(owner);
  }
  // In a sticky folder such as /tmp, others can add files, but not replace ours.
  if (S_ISLNK(status.st_mode) || (S_ISDIR(status.st_mode) && (status.st_mode & S_ISVTX) != 0)) {
    return {};
  }
  const bool is_own_group = status.st_gid == 0 || status.st_gid == program.status.st_gid;
  const mode_t others_write = is_own_group ? S_IWOTH : S_IWOTH | S_IWGRP;
  return (status.st_mode & others_write) != 0 ? "other users can write to " + part : "";
}

// Looks at each folder and link on the way, and at the end. What passes, no other user can change.
std::string objection_on_the_way(const fs::path& path, TrustCheck::Choice choice) {
  const auto absolute = fs::absolute(path);
  std::deque<fs::path> ahead(absolute.begin(), absolute.end());
  fs::path reached;
  for (int links = 0; !ahead.empty();) {
    auto next = reached / ahead.front();
    ahead.pop_front();
    struct stat status{};
    if (lstat(next.c_str(), &status) != 0) break;
    if (auto objection = objection_to_part(next, status, choice); !objection.empty())
      return objection;
    if (!S_ISLNK(status.st_mode) || is_link_in_procfs(next)) {
      reached = std::move(next);
    } else if (++links > most_links) {
      throw std::system_error(ELOOP, std::generic_category(), path.string());
    } else {
      const auto target = fs::read_symlink(next);
      ahead.insert(ahead.begin(), target.begin(), target.end());
    }
  }
  return {};
}

}  // namespace

std::string TrustCheck::objection_to(const std::string& path, Choice choice,
                                     const struct stat& unfollowed) {
  if (!is_root_) return {};
  const auto folder = std::string_view(path).substr(0, path.rfind('/'));
  const auto objection = S_ISREG(unfollowed.st_mode) && folder == passed_folder_
                             ? objection_to_part(path, unfollowed, choice)
                             : objection_on_the_way(path, choice);
  if (!objection.empty()) return "root does not trust it, since " + objection;
  if (choice == Choice::found && path.starts_with('/')) passed_folder_ = folder;
  return {};
}

fs::path path_to_write(const fs::path& path) {
  try {
    const FolderEntry entry(path, FolderEntry::LastLink::followed);
    return fs::read_symlink(path_of_descriptor(entry.folder())) / entry.name();
  } catch (const std::system_error&) {
    return path;  // Whoever opens it will say what is wrong, if it is meant as a path at all.
  }
}

}  // namespace perfhost::kernel
