#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "system/machine.hpp"

namespace perfhost::kernel {

struct Tracepoint {
  std::string system;
  std::string name;
};

class Tracefs {
 public:
  // Honours TRACEFS_PATH, as perf does.
  explicit Tracefs(const Machine& machine);

  // Why it cannot be used, with the fix. Empty if it can.
  const std::string& problem() const { return problem_; }
  const std::string& root() const { return root_; }

  // Both may be globs. Sorted.
  std::vector<Tracepoint> find(const std::string& system, const std::string& name) const;
  // Throws std::runtime_error with the cause.
  std::uint64_t id_of(const Tracepoint& tracepoint) const;
  std::string format_of(const Tracepoint& tracepoint) const;

 private:
  std::string folder_of(const Tracepoint& tracepoint) const;

  std::string root_;
  std::string problem_;
};

}  // namespace perfhost::kernel
