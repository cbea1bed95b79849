#include "database_file.hpp"

#include <fmt/format.h>

#include <utility>

namespace perfhost::sql {

namespace fs = std::filesystem;

DatabaseFile::DatabaseFile(const Output& output)
    : host_(output.host()), path_(fs::absolute(output.destination())), is_new_(!fs::exists(path_)) {
  // Another export may make it at the same moment, and then keeps what it wrote.
  if (is_new_)
    host_.write_file(std::string(output.destination()), {}, 0600, PERFHOST_EARLIER_CONTINUED);
}

DatabaseFile::~DatabaseFile() {
  std::error_code ignored;
  if (is_new_ && fs::file_size(path_, ignored) == 0) fs::remove(path_, ignored);
}

void DatabaseFile::protect(unsigned recordings_mode) {
  const auto allowed = (static_cast<fs::perms>(recordings_mode & 0066)) | fs::perms::owner_all;
  const auto present = fs::status(path_).permissions();
  const bool is_first = !std::exchange(has_recording_, true) && is_new_ && fs::is_empty(path_);
  const auto wanted = is_first ? allowed & ~fs::perms::owner_exec : present & allowed;
  if (wanted == present) return;
  std::error_code refusal;
  fs::permissions(path_, wanted, refusal);
  // Some file systems have no modes.
  if (refusal && !is_new_) {
    throw Error(
        fmt::format("{} is open to more users than the recording is, and its mode cannot be "
                    "changed ({}): use another database, or chmod the recording",
                    path_.string(), refusal.message()));
  }
  if (is_new_) return;
  host_.warn(fmt::format("{} gets mode {:o}, since it holds what the recording does",
                         path_.string(), static_cast<unsigned>(wanted)));
}

}  // namespace perfhost::sql
