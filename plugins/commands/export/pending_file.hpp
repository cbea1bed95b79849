#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>

namespace perfhost::exporting {

// A file that takes its name only when it is complete. Until then an older one stays as it is.
// A pipe or a device is written directly.
class PendingFile {
 public:
  explicit PendingFile(const std::string& path);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  std::FILE* stream() const { return stream_.get(); }
  void publish();

 private:
  int open_unpublished();
  [[noreturn]] void fail() const;

  std::string path_;
  std::filesystem::path target_;     // Empty if the destination is written directly.
  std::filesystem::path temporary_;  // Set while a file of that name exists.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_{nullptr, std::fclose};
};

}  // namespace perfhost::exporting
