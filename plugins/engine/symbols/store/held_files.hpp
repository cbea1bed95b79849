#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "engine/symbols/elf/inner_image.hpp"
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
    std::uint64_t image_offset = 0;  // An image inside a file is known by its checksum.
  };
  struct Occasion {
    kernel::Date mapped_by = INT64_MAX;
    bool deserves_copy = true;
    // False if a build id would not get into the record, or its file into a cache. A memfd is then
    // known by its checksum, so that its names are embedded.
    bool keeps_builds = true;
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
    CodeExtent code;
  };
  using Key = std::pair<std::string, std::uint32_t>;  // A build id, or a path and a checksum.

  static Key key_of(const std::string& path, const Identity& identity);
  bool has_room_for(std::string_view path, int newest_descriptor = 0) const;
  void pass_over(const std::string& path, const Identity& identity);
  std::optional<Held> find(const RecordedFile& recorded, const kernel::MappingRecord& mapping);
  bool was_mapped_as_it_is(const Held& held, const kernel::MappingRecord& mapping,
                           kernel::Date mapped_by) const;
  Identity hold_anew(const RecordedFile& recorded, const kernel::MappingRecord& mapping,
                     const Occasion& occasion);
  const Held* share_archive(const Held& held);
  const Held& keep(Held held, bool deserves_copy);

  Origin origin_;
  mutable std::mutex mutex_;
  std::map<Key, Held> held_;
  std::map<Key, Key> sharers_;  // Further images of a file that is held.
  // With their paths, and the offsets of their images.
  std::map<Key, std::pair<std::string, std::uint64_t>> passed_over_;
  // What mappings last turned out to be. No identity stands for no ELF file.
  struct Seen {
    std::string path_to_stat;  // Empty if it need not be looked at again.
    struct stat status;
    Identity identity;
    CodeExtent code;
  };
  // By path, inode, build id, and the offset of code that is not the file's own.
  using SeenKey = std::tuple<std::string, kernel::Inode, std::string, std::optional<std::uint64_t>>;
  static SeenKey seen_key_of(const kernel::MappingRecord& mapping, bool is_own_code);
  std::map<SeenKey, Seen> seen_;
  std::deque<std::string> container_roots_;
  FileCopier copier_;  // Last, so that its thread ends before the files are closed.
};

}  // namespace perfhost::symbols
