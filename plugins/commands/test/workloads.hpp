// Code whose page faults, calls and stacks are known exactly.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

// The checks look for these names in recordings. Each touch is one page fault at `page`.
extern "C" {
void self_test_store(volatile char* page, unsigned touches);
void self_test_load(volatile char* page, unsigned touches);
void self_test_long_loop(std::uint64_t turns);
}

namespace perfhost::self_test {

constexpr unsigned many_faults = 10'000;

#if defined(__x86_64__) || defined(__aarch64__)
constexpr std::uint64_t instructions_a_turn = 2;
#else
constexpr std::uint64_t instructions_a_turn = 0;  // Not known.
#endif

// One page of this process, which can be made to fault again and again.
class Page {
 public:
  Page();
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;
  ~Page();

  // Has run once already, so its own code and stack cause no fault.
  void fault(unsigned times, std::size_t offset = 0) const;

  char* data() const { return data_; }
  std::uint64_t address() const { return reinterpret_cast<std::uint64_t>(data_); }

 private:
  char* data_;
};

// "rows" has 100 faults while its thread is named "first" or "second":
//
//   first    self_test_left    self_test_store   50
//   first    self_test_right   self_test_load    20
//   second   self_test_left    self_test_load    25
//   second   self_test_right   self_test_store    5
//
// "stack" has many_faults in self_test_store, called by self_test_compare, by libc's qsort, and by
// self_test_sort.
//
// "loops" goes back and forth in self_test_alternate between two brief loops:
//
//   self_test_heavy   self_test_long_loop    75% of the turns
//   self_test_light   self_test_short_loop   25%
//
// The others are those of perf_workloads.hpp, which alone take `arguments`.
void run_workload(const std::string& name, const std::vector<std::string>& arguments);

// The file that holds this code.
std::string plugin_path();

}  // namespace perfhost::self_test
