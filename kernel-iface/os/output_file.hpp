// The one way to write a file.
#pragma once

#include <cstdio>

#include "os/interruptions.hpp"
#include "os/write_claim.hpp"

namespace perfhost::kernel {

// What publishing does to a file that has the name already.
enum class EarlierFile {
  replaced,     // The new one takes its mode and owner.
  kept_as_old,  // As NAME.old. The name is claimed, so a second writer is refused.
  overwritten,  // It stays the same file, for those who have it open. For short text.
  continued,    // Likewise, and it keeps its content.
  // For names that the user did not choose. Nothing there is followed or opened.
  displaced,
  refused,  // With EEXIST.
};

// Who owns a new file under sudo.
enum class NewOwner {
  caller,
  caller_if_folder_is,  // For what root will later trust, such as /etc/perfconfig.
};

struct OutputRules {
  EarlierFile earlier = EarlierFile::replaced;
  mode_t mode = 0666;  // Less the umask.
  NewOwner owner = NewOwner::caller;
  // Whether a link to a regular file leads to that file, or is itself the earlier file.
  FolderEntry::LastLink last_link = FolderEntry::LastLink::followed;
};

// A file that nobody sees until it is published. However the command ends before that, it leaves
// nothing behind, and an earlier file is as it was. A pipe, a device, or a descriptor that the
// caller opened is written directly.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path, const OutputRules& rules = {});
  OutputFile(FolderEntry entry, const OutputRules& rules);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  bool is_direct() const { return route_ == Route::direct; }
  const std::string& path() const { return entry_.path(); }

  // Ways to write, before publishing and after it.
  void write(std::string_view bytes) const;
  const FileDescriptor& descriptor() const { return file_; }
  FileDescriptor another_descriptor() const;  // Not for an earlier file that stays the same.
  std::FILE* stream();

  // Gives the file its name, with what has been written so far. Called again, it only flushes.
  void publish();

 private:
  enum class Route { direct, placeholder, copied, renamed };

  void open_beside(const std::optional<struct stat>& earlier);
  void open_earlier(const struct stat& earlier, int flags);
  void set_owner(const std::optional<struct stat>& earlier) const;
  void check_replaceable(const struct stat& earlier) const;
  bool take_free_name();
  void take_name();
  void keep_earlier() const;
  void copy_into_earlier();

  FolderEntry entry_;
  OutputRules rules_;
  Route route_ = Route::renamed;
  bool is_published_ = false;
  std::optional<WriteClaim> claim_;
  std::optional<TemporaryName> temporary_;
  FileDescriptor earlier_;  // While waiting to be copied into.
  FileDescriptor file_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_{nullptr, std::fclose};
};

// Makes a new folder, for the caller of sudo. Throws if something has the name.
void make_output_folder(const std::filesystem::path& path);

// Whether that is the open file, and no terminal or /dev/null, which anyone may open again.
bool is_open_as(const struct stat& file, int descriptor);

}  // namespace perfhost::kernel
