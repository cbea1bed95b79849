#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "engine/symbols/jit/jit_table.hpp"

namespace perfhost::profile {

struct Mapping {
  std::uint64_t end = 0;
  std::uint64_t bias = 0;  // Added to an address, gives the location's address.
  std::uint32_t file = 0;
  bool predates_exec = false;
  bool may_be_generated = false;  // It has no file, or one in memory.
  std::uint64_t length = 0;       // As it was mapped, before any part was replaced.
};

// What is mapped where in one process, or in the kernel.
class AddressSpace {
 public:
  // Like mmap, replaces what it overlaps and keeps the parts around. One of no file only unmaps.
  void map(std::uint64_t start, const Mapping& mapping);
  void unmap(std::uint64_t start, std::uint64_t end);
  const Mapping* find(std::uint64_t address) const;
  const std::map<std::uint64_t, Mapping>& mappings() const { return mappings_; }
  std::uint64_t last_start() const { return mappings_.empty() ? 0 : mappings_.rbegin()->first; }

  // The stacks of kernel samples still lead into the old program until an exec has finished.
  void begin_exec();
  bool is_in_exec() const { return in_exec_; }
  void finish_exec();

  // Its owner changes this with the contents, to a number that no other contents have had.
  std::uint32_t version = 0;

  // Times, or 0 for what happened before the recording.
  struct Life {
    std::uint64_t start = 0;
    std::uint64_t program_start = 0;  // Of its last exec, or else the same.
  };
  Life life;

  // What a JIT wrote down, and how far through that the last sample was, or else the fork.
  struct Jit {
    const symbols::JitTable* table = nullptr;
    std::uint32_t file = 0;
    symbols::JitTable::Epoch epoch;
    bool is_inherited = false;
  };
  std::vector<Jit> jits;  // The first that knows an address names it.

 private:
  std::map<std::uint64_t, Mapping> mappings_;  // By start.
  bool in_exec_ = false;
};

}  // namespace perfhost::profile
