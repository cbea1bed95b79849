#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <set>

#include "symbols/locator.hpp"

namespace perfhost::symbols {

// Keeps open the files that recorded processes map, so that they can still be read after they are
// deleted or replaced, or their container is gone. One thread adds, and any may ask.
class HeldFiles {
 public:
  explicit HeldFiles(kernel::Machine machine) : machine_(std::move(machine)) {}

  // Takes a mapping of code. Gives the file's build id, if it is held and has one.
  std::string hold(const kernel::MappingRecord& mapping);
  // A JIT may make its perf map at any time, so call this now and then.
  void hold_perf_maps();

  // Paths that open the held files. Empty if there is none.
  std::string path_of(const RecordedFile& recorded) const;
  std::string debug_path_of(const std::string& build_id) const;

  // Whether one that the cache lacks, as it does any without a build id, is no longer at its path.
  bool has_uncached_stray(bool has_cache_failed) const;

 private:
  struct Held {
    kernel::FileDescriptor file;
    kernel::FileDescriptor debug_file;
    std::string path;
    std::string build_id;
  };
  using Key = std::pair<std::string, std::uint64_t>;  // A build id, or a path and an inode.

  static Key key_of(const RecordedFile& recorded);
  bool is_full() const;
  std::optional<Held> find(const RecordedFile& recorded, const kernel::MappingRecord& mapping);
  void keep(const RecordedFile& recorded, Held held);

  kernel::Machine machine_;
  mutable std::mutex mutex_;
  std::map<Key, std::shared_ptr<Held>> held_;
  std::map<std::int32_t, std::string> awaited_maps_;  // By process.
  std::deque<std::string> container_roots_;
};

}  // namespace perfhost::symbols
