#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "engine/symbols/elf/locator.hpp"
#include "engine/symbols/store/file_copier.hpp"

namespace perfhost::symbols {

// Whether a package manager looks after the file. It replaces its files, but people `cp` over
// theirs.
bool is_packaged(std::string_view path);

// Keeps the programs and libraries that recorded processes map, so that they can still be read
// after they are deleted, replaced or overwritten, or their container is gone. One thread adds, and
// any may ask.
class HeldFiles {
 public:
  // A file that the build-id cache in that folder has a copy of needs no other.
  explicit HeldFiles(kernel::Machine machine, std::string cache_folder = {})
      : origin_{.here = std::move(machine), .paths = {.cache_folder = std::move(cache_folder)}} {}

  // A file has one or the other. Both are empty if it is not known which file was mapped.
  struct Identity {
    std::string build_id;
    std::uint32_t checksum = 0;
  };
  struct Occasion {
    kernel::Date mapped_by = INT64_MAX;
    bool deserves_copy = true;
  };
  Identity hold(const kernel::MappingRecord& mapping, const Occasion& occasion);

  // Paths that open the held files. Empty if there is none.
  std::string path_of(const RecordedFile& recorded) const;
  std::string debug_path_of(const std::string& build_id) const;

  // Whether one with a build id is no longer at its path as it was.
  bool has_stray() const;
  // The paths of those that there were no descriptors for, and that have changed or gone since.
  std::vector<std::string> lost() const;

 private:
  struct Held {
    kernel::FileDescriptor file;
    kernel::FileDescriptor debug_file;
    kernel::FileDescriptor copy;
    std::string path;
    Identity identity;
    struct stat status{};
  };
  using Key = std::pair<std::string, std::uint32_t>;  // A build id, or a path and a checksum.

  static Key key_of(const std::string& path, const Identity& identity);
  bool has_room_for(std::string_view path, int newest_descriptor = 0) const;
  void pass_over(const std::string& path, const Identity& identity);
  std::optional<Held> find(const RecordedFile& recorded, const kernel::MappingRecord& mapping);
  bool was_mapped_as_it_is(const Held& held, const kernel::MappingRecord& mapping,
                           kernel::Date mapped_by) const;
  const Held& keep(Held held, bool deserves_copy);

  Origin origin_;
  mutable std::mutex mutex_;
  std::map<Key, Held> held_;
  std::map<Key, std::string> passed_over_;  // With their paths.
  // What mappings without a build id last turned out to be. No identity stands for no ELF file.
  struct Seen {
    std::string path_to_stat;
    struct stat status;
    Identity identity;
  };
  std::map<std::pair<std::string, kernel::Inode>, Seen> seen_;
  std::deque<std::string> container_roots_;
  FileCopier copier_;  // Last, so that its thread ends before the files are closed.
};

}  // namespace perfhost::symbols
