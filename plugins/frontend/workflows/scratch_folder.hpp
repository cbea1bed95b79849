#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "os/interruptions.hpp"

namespace perfhost::frontend {

// A temporary folder. An interruption waits until it is gone.
class Scratch {
 public:
  Scratch() : path_(std::filesystem::temp_directory_path() / "perfhost-check-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) kernel::throw_errno("cannot create " + path_);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }
  void allow_interruptions() const { held_.release(); }

 private:
  kernel::HeldInterruptions held_;
  std::string path_;
};

}  // namespace perfhost::frontend
