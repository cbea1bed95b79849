#pragma once

#include <perfhost/host.hpp>

#include "selection.hpp"

namespace perfhost::lock {

// perf needs a stack at the end of a wait too, which doubles the cost.
enum class Readers : std::uint8_t { perfhost, perf_too };

// The call of `record` for the tracepoints that this kernel has of those sides.
CommandCall record_call(const Host& host, const Sides& sides, Readers readers);

// A private folder that is removed with all that it holds.
class ScratchFolder {
 public:
  explicit ScratchFolder(const std::string& path_start);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace perfhost::lock
