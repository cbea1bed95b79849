#include "memory_keeper.hpp"

#include <malloc.h>

#include <utility>

#include "engine/symbols/elf/shrink_guard.hpp"
#include "log.hpp"
#include "perf/ring_buffer.hpp"
#include "support/text_scanner.hpp"
#include "system/sysfs.hpp"

namespace perfhost::agent {
namespace {

struct Resident {
  std::uint64_t bytes;
  std::uint64_t file_bytes;
};

Resident read_resident() {
  const auto sizes = kernel::text_of("/proc/self/statm");
  TextScanner pages(sizes);
  pages.number();
  return {pages.number() * kernel::page_size(), pages.number() * kernel::page_size()};
}

}  // namespace

void MemoryKeeper::release_files() {
  symbols::release_pages_of_files();
  lasting_file_bytes_ = read_resident().file_bytes;
}

void MemoryKeeper::release_files_if_many() {
  constexpr std::uint64_t most_file_bytes = 16 << 20;
  if (read_resident().file_bytes > lasting_file_bytes_ + most_file_bytes) release_files();
}

bool MemoryKeeper::is_over_limit() {
  release_files();
  malloc_trim(0);
  const std::uint64_t bytes = read_resident().bytes;
  if (bytes <= most_bytes_) return false;
  if (!std::exchange(has_told_, true)) {
    tell(
        fmt::format("Using {} MB, which is over --memory, so symbols are read anew for each window",
                    bytes >> 20));
  }
  return true;
}

}  // namespace perfhost::agent
