#include "numa_memory.hpp"

#include <fmt/format.h>
#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <cstring>
#include <ranges>

#include "os/file_descriptor.hpp"

namespace perfhost::bench {
namespace {

constexpr std::size_t huge_page_size = 2 << 20;
constexpr std::size_t words_in_a_run = 1024;

// The compiler would replace a memset.
void clear(std::span<std::uint64_t> words) { explicit_bzero(words.data(), words.size_bytes()); }

}  // namespace

void MemorySettings::declare(Options& options) {
  options.value("thp,H", huge_pages, "N", "Ask for huge pages (1), or for none (-1)");
  options.flag("init_random,I", starts_random, "Fill the memory with varied data first (default)");
  options.flag("init_zero,z", starts_zeroed, "Write zeros to the memory first");
  options.flag("init_cpu0,0", starts_on_cpu0, "Do that filling on CPU 0");
  options.flag("data_reads,R", reads, "Read the data (default)");
  options.flag("data_writes,W", writes, "Write the data (default)");
  options.flag("data_rand_walk,r", walks_at_random,
               "Go through it in runs of 8 KB at random places (default)");
  options.flag("data_zero_memset,Z", clears, "Only clear the data, with bzero");
  options.flag("data_backwards,B", alternates,
               "Without -r, make every other pass backwards (default)");
}

Region::Region(std::size_t bytes, int sharing, const MemorySettings& settings)
    : pages_(bytes + huge_page_size, sharing) {
  void* start = pages_.data();
  std::size_t room = bytes + huge_page_size;
  std::align(huge_page_size, bytes, start, room);
  words_ = {static_cast<std::uint64_t*>(start), bytes / sizeof(std::uint64_t)};
  if (words_.empty()) return;
  if (settings.huge_pages != 0 &&
      madvise(start, bytes, settings.huge_pages > 0 ? MADV_HUGEPAGE : MADV_NOHUGEPAGE) != 0)
    kernel::throw_errno("--thp needs transparent huge pages");

  const auto cpus = allowed_cpus();
  if (settings.starts_on_cpu0) bind_to_cpus(std::array{0});
  if (settings.starts_zeroed) std::ranges::fill(words_, 0);
  if (settings.starts_random)
    std::ranges::generate(words_, std::minstd_rand(std::random_device()()));
  if (settings.starts_on_cpu0) bind_to_cpus(cpus);
}

// Threads share words, as the benchmark means them to. Relaxed accesses are plain moves.
void Walker::visit(auto&& words) {
  constexpr auto relaxed = std::memory_order_relaxed;
  std::uint64_t sum = sum_;
  if (!settings_.writes) {
    for (auto& word : words) sum += std::atomic_ref(word).load(relaxed);
  } else if (!settings_.reads) {
    for (auto& word : words) std::atomic_ref(word).store(sum + 1, relaxed);
  } else {
    for (auto& word : words) {
      sum += std::atomic_ref(word).load(relaxed);
      std::atomic_ref(word).store(sum + 1, relaxed);
    }
  }
  sum_ = sum;
}

void Walker::pass(std::span<std::uint64_t> words, Share share, std::uint64_t loop) {
  if (words.empty()) return;
  if (settings_.walks_at_random) {
    const std::size_t length = std::min(words_in_a_run, words.size());
    std::uniform_int_distribution<std::size_t> starts(0, words.size() - length);
    for (std::size_t left = words.size() / length; left != 0; --left) {
      const auto run = words.subspan(starts(random_), length);
      settings_.clears ? clear(run) : visit(run);
      bytes_ += run.size_bytes();
    }
    return;
  }
  // Each thread starts at a place of its own, and wraps around.
  const std::size_t start = words.size() / share.count * share.index;
  if (settings_.clears) {
    clear(words);
  } else if (settings_.alternates && (share.index + loop) % 2 == 0) {
    visit(std::views::reverse(words.first(start)));
    visit(std::views::reverse(words.subspan(start)));
  } else {
    visit(words.subspan(start));
    visit(words.first(start));
  }
  bytes_ += words.size_bytes();
}

void bind_to_node(int node) {
  constexpr std::size_t bits = CHAR_BIT * sizeof(unsigned long);
  const auto number = static_cast<std::size_t>(node);
  std::vector<unsigned long> mask(number / bits + 1);
  mask.back() = 1UL << (number % bits);
  // The kernel ignores the last bit that it is told of.
  if (syscall(SYS_set_mempolicy, MPOL_BIND, mask.data(), mask.size() * bits + 1) != 0)
    kernel::throw_errno(fmt::format("cannot take memory from node {}", node));
}

}  // namespace perfhost::bench
