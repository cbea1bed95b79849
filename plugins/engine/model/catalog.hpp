#pragma once

#include <perfhost/profile.h>

#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/symbols/binary.hpp"

namespace perfhost::embedded {
class File;
class Symbols;
}  // namespace perfhost::embedded

namespace perfhost::profile {

using ThreadId = std::uint32_t;
using FileId = std::uint32_t;
using LocationId = std::uint32_t;
using StackId = std::uint32_t;
using SymbolId = std::uint32_t;

constexpr std::uint32_t no_id = UINT32_MAX;
constexpr FileId unknown_file = 0;
constexpr StackId no_stack = PERFHOST_NO_STACK;

// Multiplying by this spreads a number over all 64 bits.
constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;

inline std::uint64_t pack(std::uint32_t high, std::uint32_t low) {
  return std::uint64_t{high} << 32 | low;
}

// A thread under one name.
struct Thread {
  std::int32_t pid;
  std::int32_t tid;
  std::string name;
  ThreadId renamed_to = no_id;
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

  bool operator==(const Location&) const = default;
  friend std::size_t hash_value(const Location& location) {
    const std::uint64_t rest = pack(location.file, location.mode * 2U + location.is_return);
    return location.address ^ (rest * golden_ratio);
  }
};

struct Frame {
  LocationId location;
  StackId caller;

  bool operator==(const Frame&) const = default;
};

// Stacks as a tree of frames. A caller's id is always lower than its callees'.
class StackTree {
 public:
  StackId intern(StackId caller, LocationId location) {
    const Frame frame{location, caller};
    // The frames of a new stack get consecutive ids. One that follows its caller needs no slot.
    const auto end = static_cast<StackId>(frames_.size());
    if (caller + 1 != end) {
      if (frames_[caller + 1] == frame) return caller + 1;
      auto& slot = slot_for(frame);
      if (slot != no_stack) return slot;
      slot = end;
      ++used_slots_;
    }
    frames_.push_back(frame);
    if (2 * used_slots_ > slots_.size()) grow();
    return end;
  }

  const Frame& operator[](StackId stack) const { return frames_[stack]; }
  std::size_t size() const { return frames_.size(); }

 private:
  StackId& slot_for(const Frame& frame) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t index = pack(frame.caller, frame.location) * golden_ratio >> std::countl_zero(mask);
    while (slots_[index] != no_stack && frames_[slots_[index]] != frame) index = (index + 1) & mask;
    return slots_[index];
  }

  void grow() {
    slots_.assign(4 * slots_.size(), no_stack);
    for (StackId stack = 1; stack < frames_.size(); ++stack) {
      if (frames_[stack].caller + 1 != stack) slot_for(frames_[stack]) = stack;
    }
  }

  std::vector<Frame> frames_{{no_id, no_stack}};
  // A hash table of ids alone: a quarter of the size of a map, so it mostly stays in the cache.
  std::vector<StackId> slots_ = std::vector<StackId>(1024);
  std::size_t used_slots_ = 0;
};

// Each distinct thing that samples refer to, once, by id.
class Catalog {
 public:
  Catalog() { files.push_back({"[unknown]", "[unknown]"}); }

  std::shared_ptr<embedded::Symbols> embedded_symbols;  // Null if the recording has none.
  std::deque<Thread> threads;
  std::deque<File> files;
  std::vector<Location> locations;
  StackTree stacks;
  std::map<std::uint64_t, std::string> cgroups;  // Paths, by the kernel's ids.

  LocationId intern(const Location& location) {
    const auto [entry, is_new] =
        location_ids_.try_emplace(location, static_cast<LocationId>(locations.size()));
    if (is_new) locations.push_back(location);
    return entry->second;
  }

  const std::string& latest_name(ThreadId thread) const {
    while (threads[thread].renamed_to != no_id) thread = threads[thread].renamed_to;
    return threads[thread].name;
  }

 private:
  boost::unordered_flat_map<Location, LocationId> location_ids_;
};

}  // namespace perfhost::profile
