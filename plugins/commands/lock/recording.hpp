#pragma once

#include <perfhost/host.hpp>

#include "selection.hpp"

namespace perfhost::lock {

// The call of `record` for the tracepoints that this kernel has of those sides.
CommandCall record_call(const Host& host, const Sides& sides);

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
