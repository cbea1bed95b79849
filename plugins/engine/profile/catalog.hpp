#pragma once

#include <perfhost/profile.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "symbols/binary.hpp"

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
};

struct File {
  std::string path;
  std::string name;
  std::unique_ptr<symbols::Binary> binary;  // Null where nothing can give names.
  bool was_hit = false;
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
};

// Stacks as a tree of frames. A caller's id is always lower than its callees'.
class StackTree {
 public:
  StackId intern(StackId caller, LocationId location) {
    const auto [entry, is_new] =
        ids_.try_emplace(pack(caller, location), static_cast<StackId>(frames_.size()));
    if (is_new) frames_.push_back({location, caller});
    return entry->second;
  }

  const Frame& operator[](StackId stack) const { return frames_[stack]; }
  std::size_t size() const { return frames_.size(); }

 private:
  std::vector<Frame> frames_{{no_id, no_stack}};
  boost::unordered_flat_map<std::uint64_t, StackId> ids_;
};

// Each distinct thing that samples refer to, once, by id.
class Catalog {
 public:
  Catalog() { files.push_back({"[unknown]", "[unknown]"}); }

  std::deque<Thread> threads;
  std::deque<File> files;
  std::vector<Location> locations;
  StackTree stacks;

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
