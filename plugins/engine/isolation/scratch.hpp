#pragma once

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "kernel/file_descriptor.hpp"

namespace perfhost::isolation {

// A temporary folder. An interruption waits until it is gone.
class Scratch {
 public:
  Scratch() : path_(std::filesystem::temp_directory_path() / "perfhost-check-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) kernel::throw_errno("cannot create " + path_);
    sigset_t interruptions{};
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) sigaddset(&interruptions, number);
    sigprocmask(SIG_BLOCK, &interruptions, &previous_mask_);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
    allow_interruptions();
  }

  const std::string& path() const { return path_; }
  void allow_interruptions() const { sigprocmask(SIG_SETMASK, &previous_mask_, nullptr); }

 private:
  std::string path_;
  sigset_t previous_mask_{};
};

}  // namespace perfhost::isolation
