#pragma once

#include <perfhost/profile.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/base/ids.hpp"
#include "engine/model/cut.hpp"
#include "engine/symbols/binary.hpp"
#include "engine/symbols/store/named_places.hpp"
#include "support/call_tree.hpp"
#include "support/id_index.hpp"

namespace perfhost::embedded {
class File;
class Symbols;
}  // namespace perfhost::embedded

namespace perfhost::model {

// A thread under one name.
struct Thread {
  std::int32_t pid;
  std::int32_t tid;
  std::string name;
  ThreadId original = ThreadId::none();  // The thread under its first name.
  ThreadId latest = ThreadId::none();    // Known to the original alone.
  std::uint64_t cgroup_namespace_device = 0;
  std::uint64_t cgroup_namespace_inode = 0;
};

struct File {
  std::string path;
  std::string name;
  std::unique_ptr<symbols::Binary> binary;  // Null where nothing can give names.
  std::uint32_t kind = PERFHOST_FILE_UNKNOWN;
  std::string build_id;
  std::string identity;  // Tells it from the recording's other files, at any later reading too.
  embedded::File* embedded = nullptr;
  std::unique_ptr<symbols::Binary> fallback;  // Optional. It is asked where `binary` has no name.
  Cut cut;                // Set if it is no code, but the outermost frame of stacks that are cut.
  bool is_added = false;  // It has no machine code, but the frames that an unwinder added.
  bool was_hit = false;
  std::uint64_t mapped_size = 0;
};

struct Location {
  std::uint64_t address = 0;
  FileId file = unknown_file;
  std::uint8_t mode = PERFHOST_MODE_UNKNOWN;
  bool is_return = false;
  // 0 for a place as recorded. From 1, the functions that are active there, innermost first.
  std::uint16_t inline_level = 0;

  // A return address may be past the end of the line, or the function, that made the call.
  std::uint64_t instruction() const { return is_return ? address - 1 : address; }

  // 0 for code that is known by its name alone.
  std::uint64_t shown_address() const {
    return symbols::NamedPlaces::is_made_up(address) ? 0 : address;
  }

  bool operator==(const Location&) const = default;
  friend std::size_t hash_value(const Location& location) {
    const std::uint64_t rest = pack(location.file, location.mode * 2U + location.is_return);
    return location.address ^ (rest * golden_ratio);
  }
};

using StackTree = BasicCallTree<StackId, LocationId>;

// Each distinct thing that samples refer to, once, by id.
class Catalog {
 public:
  Catalog() { files.push_back({"[unknown]", "[unknown]"}); }

  std::shared_ptr<embedded::Symbols> embedded_symbols;  // Null if the recording has none.
  IdTable<ThreadId, std::deque<Thread>> threads;
  IdTable<FileId, std::deque<File>> files;
  IdTable<LocationId, std::vector<Location>> locations;
  StackTree stacks;
  std::map<std::uint64_t, std::string> cgroups;  // Paths, by the kernel's ids.

  LocationId find(const Location& location) const {
    return LocationId(location_ids_.find(digest_of(location), [&](std::uint32_t id) {
      return locations[LocationId(id)] == location;
    }));
  }
  LocationId intern(const Location& location) {
    if (const LocationId known = find(location); known != no_id) return known;
    location_ids_.add(digest_of(location), locations.next_id());
    return locations.add(location);
  }
  // Those take two trips to memory. These start them.
  void prefetch(const Location& location) const { location_ids_.prefetch(digest_of(location)); }
  void prefetch_further(const Location& location) const {
    location_ids_.find(digest_of(location), [this](std::uint32_t id) {
      __builtin_prefetch(&locations[LocationId(id)]);
      return true;
    });
  }

  ThreadId latest(ThreadId thread) const { return threads[threads[thread].original].latest; }
  const std::string& latest_name(ThreadId thread) const { return threads[latest(thread)].name; }

 private:
  static std::uint64_t digest_of(const Location& location) {
    return digest_with(digest_with(0, hash_value(location)), 0);
  }

  IdIndex location_ids_;
};

}  // namespace perfhost::model
