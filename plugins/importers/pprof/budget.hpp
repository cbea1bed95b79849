#pragma once

#include <cstdint>
#include <perfhost/plugin.hpp>

namespace perfhost::pprof {

// A few bytes can refer to a long name or a deep stack, again and again. This keeps the bytes that
// are handed to the host in proportion to the file.
class Budget {
 public:
  explicit Budget(std::uint64_t file_size) : left_((64 << 20) + 256 * file_size) {}

  void spend(std::uint64_t bytes) {
    if (bytes > left_) throw Error("its names and stacks expand to over 256 times its size");
    left_ -= bytes;
  }

 private:
  std::uint64_t left_;
};

}  // namespace perfhost::pprof
