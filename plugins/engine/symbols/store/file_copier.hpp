#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "os/file_descriptor.hpp"

namespace perfhost::symbols {

// Copies open files into nameless temporary ones, on a thread that starts with the first. A file
// is left out if it changes meanwhile, or if there is no room for it.
class FileCopier {
 public:
  struct Job {
    const kernel::FileDescriptor* file;
    struct stat status;               // What the file must still be like.
    std::function<bool()> is_needed;  // These two are called on that thread.
    std::function<void(kernel::FileDescriptor)> finish;
  };

  void add(Job job);

 private:
  void run(const std::stop_token& stop);
  void copy(const Job& job, const std::stop_token& stop);

  std::uint64_t copied_bytes_ = 0;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Job> jobs_;
  std::jthread thread_;
};

}  // namespace perfhost::symbols
