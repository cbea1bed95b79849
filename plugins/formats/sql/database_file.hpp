#pragma once

#include <filesystem>
#include <perfhost/format.hpp>

namespace perfhost::sql {

// An SQLite file. It holds all that its recordings do, so nobody may read it who cannot read them.
class DatabaseFile {
 public:
  explicit DatabaseFile(const Output& output);
  DatabaseFile(const DatabaseFile&) = delete;
  DatabaseFile& operator=(const DatabaseFile&) = delete;
  ~DatabaseFile();  // Removes a new one that a rollback has left empty.

  // Absolute, so that it is never taken for a URI or ":memory:".
  const std::filesystem::path& path() const { return path_; }

  void protect(unsigned recordings_mode);

 private:
  Host host_;
  std::filesystem::path path_;
  bool is_new_;
  bool has_recording_ = false;
};

}  // namespace perfhost::sql
