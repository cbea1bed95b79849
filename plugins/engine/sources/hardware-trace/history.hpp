#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "abi/sample_layout.hpp"

namespace perfhost::symbols {
class Binary;
}

namespace perfhost::decoding {

constexpr std::uint64_t never = UINT64_MAX;

inline bool is_in_kernel(std::uint64_t address) { return address >> 63 != 0; }

struct MappedCode {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t bias = 0;             // Added to an address, gives the binary's.
  symbols::Binary* binary = nullptr;  // Null where the code is in no file.
  std::uint64_t time = 0;
};

// Says what an MMAP or MMAP2 record maps.
using CodeMapper = std::function<MappedCode(kernel::Record)>;

// A thread's turn on a CPU.
struct Turn {
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  std::uint64_t start = 0;
  bool has_begun = true;  // False between the switch away from one thread and that to this one.
};

// Who ran where and what was mapped, over the whole of a recording. With it, any piece of a trace
// can be decoded at any moment. Once it is complete, any thread may ask.
class History {
 public:
  explicit History(CodeMapper mapper) : mapper_(std::move(mapper)) {}

  // To be called in time order.
  void add(kernel::Record record, const kernel::Trailer& origin, std::uint64_t time);

  // `tid` is that of a thread's own buffer, or else what a CPU's buffer says.
  Turn turn_at(std::int32_t cpu, std::int32_t tid, std::uint64_t time) const;
  // A trace's clock may lag, so a mapping of a later time serves if there is no other.
  const MappedCode* code_at(std::int32_t pid, std::uint64_t address, std::uint64_t time) const;

 private:
  // What a process has mapped from a fork or an exec on.
  struct Program {
    std::uint64_t start = 0;
    const Program* parent = nullptr;
    std::vector<MappedCode> mappings;

    const MappedCode* find_before(std::uint64_t address, std::uint64_t time) const;
    const MappedCode* find_any(std::uint64_t address) const;
  };

  void add_mapping(kernel::Record record, std::uint64_t time);
  void add_switch(kernel::Record record, const kernel::Trailer& origin, std::uint64_t time);
  Program& start_program(std::int32_t pid, std::uint64_t time, const Program* parent);
  Program& program_of(std::int32_t pid);

  CodeMapper mapper_;
  Program kernel_;
  std::map<std::int32_t, std::deque<Program>> programs_;  // By pid.
  std::map<std::int32_t, std::int32_t> pids_;             // By tid.
  std::map<std::int32_t, std::vector<Turn>> turns_;       // By CPU.
};

}  // namespace perfhost::decoding
