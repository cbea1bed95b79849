#pragma once

#include <ctime>
#include <string>

#include "kernel/machine.hpp"

namespace perfhost::symbols {

// Where and when a recording was made, and where it is being read. What it does not say is empty.
struct Origin {
  std::string host_name;
  std::string release;
  std::string architecture;
  std::string kernel_build_id;
  timespec time{};

  kernel::Machine here;
  std::string cache_folder;  // perf's build id cache.

  enum class Verdict { same, different, cannot_tell };
  Verdict compare_kernel() const;
  bool is_another_host() const;
};

std::string to_hex(std::string_view bytes);

// Old recordings pad every build id to 20 bytes with zeros, and none holds more than 20.
bool build_ids_match(std::string_view recorded, std::string_view actual);

}  // namespace perfhost::symbols
