// The truth about a run: every instruction, found by single-stepping.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace perfhost::test {

struct Step {
  enum Kind : std::uint8_t {
    plain,
    conditional,
    jump,
    indirect_jump,
    call,
    indirect_call,
    back,
    system_call,
    // The stepper carries these out itself, so that any CPU will do.
    ptwrite,
    xbegin,
    xend,
    xabort
  };

  std::uint64_t ip = 0;
  std::uint64_t next = 0;
  std::string bytes;
  Kind kind = plain;
  std::uint64_t payload = 0;

  std::uint64_t end() const { return ip + bytes.size(); }
  bool is_call() const { return kind == call || kind == indirect_call; }
  bool branches() const {
    return kind == conditional ? next != end() : kind >= jump && kind <= system_call;
  }
};

using Steps = std::span<const Step>;

struct MappedFile {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t offset = 0;
  std::string path;
};

struct StepLog {
  std::vector<Step> steps;
  std::vector<MappedFile> files;

  // From the program's first breakpoint to its second. No steps if ptrace is not allowed.
  static StepLog of(const std::string& program, const std::string& argument);
};

}  // namespace perfhost::test
