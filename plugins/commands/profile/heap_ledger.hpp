#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <string>
#include <vector>

#include "abi/sample_layout.hpp"

namespace perfhost::profiling {

// The lives of a recording's heap blocks. It is told what happens in time order.
class Ledger {
 public:
  static constexpr std::uint64_t never = UINT64_MAX;

  struct Block {
    std::uint64_t size = 0;
    std::uint64_t weight = 0;  // The bytes that it stands for, if it is a sample of them.
    std::uint64_t freed = never;
    // The ledger fills in the rest.
    std::uint64_t allocated = 0;
    std::int32_t tid = 0;
    std::uint32_t program = 0;
    bool is_live_at_peak = false;
    bool is_live_at_end = false;
  };

  // A process from its fork or an exec, to the next exec or its exit.
  struct Program {
    std::string name;  // Empty unless an exec started it.
    bool is_seen = false;
    bool has_left = false;  // Its first thread has.
    bool is_replaced = false;
    std::uint64_t end = never;
  };

  // Forks, execs and exits. Any other record is passed over.
  void play(kernel::Record record, std::uint64_t time);

  void see(const kernel::SampleHead& call) { programs_[program_of(call.pid)].is_seen = true; }
  void allocate(const kernel::SampleHead& call, std::uint64_t address, Block block);
  void free(const kernel::SampleHead& call, std::uint64_t address);
  void undo_last_free(std::int32_t tid);

  // Marks the blocks that are live at the peak and at the end.
  void close();

  const std::vector<Block>& blocks() const { return blocks_; }
  const std::vector<Program>& programs() const { return programs_; }

 private:
  std::uint32_t program_of(std::int32_t pid);
  std::uint32_t start_program(std::int32_t pid, std::string_view name);
  std::uint64_t end_of(const Block& block) const;
  std::uint64_t time_of_peak() const;

  std::vector<Block> blocks_;
  std::vector<Program> programs_;
  boost::unordered_flat_map<std::int32_t, std::uint32_t> running_;  // By pid.
  boost::unordered_flat_map<std::pair<std::uint32_t, std::uint64_t>, std::size_t> by_address_;
  boost::unordered_flat_map<std::int32_t, std::size_t> last_freed_;  // By tid.
};

}  // namespace perfhost::profiling
