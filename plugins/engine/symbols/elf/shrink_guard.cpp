#include "engine/symbols/elf/shrink_guard.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>

namespace perfhost::symbols {
namespace {

struct Guarded {
  std::size_t size;
  bool is_read_only;
};

// The handler may take the lock: the fault is in the thread's own read, which never holds it.
struct Guards {
  std::mutex mutex;
  std::map<const char*, Guarded, std::greater<>> mappings;  // By start.
  struct sigaction earlier{};
  bool has_warned = false;
};

Guards& guards() {
  static auto* const all = new Guards;  // Threads may read files while the program exits.
  return *all;
}

bool replace_with_zeros(char* address) {
  const std::scoped_lock lock(guards().mutex);
  const auto found = guards().mappings.lower_bound(address);
  if (found == guards().mappings.end() || address >= found->first + found->second.size)
    return false;
  char* page = address - reinterpret_cast<std::uintptr_t>(address) % getpagesize();
  const auto length = static_cast<std::size_t>(found->first + found->second.size - page);
  if (!std::exchange(guards().has_warned, true)) {
    constexpr std::string_view warning =
        "perfhost: warning: a binary shrank while it was read, so names may be missing\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, warning.data(), warning.size());
  }
  return mmap(page, length, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == page;
}

void on_bus_error(int number, siginfo_t* info, void* context) {
  if (info->si_code == BUS_ADRERR && replace_with_zeros(static_cast<char*>(info->si_addr))) return;
  // Each plugin that reads binaries has a copy of this handler.
  const auto& earlier = guards().earlier;
  if ((earlier.sa_flags & SA_SIGINFO) != 0) return earlier.sa_sigaction(number, info, context);
  sigaction(number, &earlier, nullptr);
  raise(number);
}

}  // namespace

void guard_against_shrinking(std::span<const char> mapping, bool is_read_only) {
  static std::once_flag installed;
  std::call_once(installed, [] {
    struct sigaction action{};
    action.sa_sigaction = on_bus_error;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGBUS, &action, &guards().earlier);
  });
  const std::scoped_lock lock(guards().mutex);
  guards().mappings[mapping.data()] = {mapping.size(), is_read_only};
}

void end_guard(const char* start) {
  const std::scoped_lock lock(guards().mutex);
  guards().mappings.erase(start);
}

// Where libelf cannot map a file, it reads it into a block of malloc's. A large one of those starts
// inside a page, so madvise refuses it.
void release_pages_of_files() {
  constexpr std::size_t large = 512 << 10;
  const std::scoped_lock lock(guards().mutex);
  for (const auto& [start, mapping] : guards().mappings) {
    if (mapping.is_read_only && mapping.size >= large)
      madvise(const_cast<char*>(start), mapping.size - mapping.size % getpagesize(), MADV_DONTNEED);
  }
}

}  // namespace perfhost::symbols
