#include "workloads.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include <array>
#include <cstdlib>
#include <perfhost/plugin.hpp>
#include <perfhost/suggest.hpp>

#include "perf/ring_buffer.hpp"
#include "perf_workloads.hpp"

namespace {

using perfhost::kernel::page_size;
using Touch = void (*)(volatile char*, unsigned);

void discard(volatile char* inside) {
  char* byte = const_cast<char*>(inside);
  madvise(byte - reinterpret_cast<std::uintptr_t>(byte) % page_size(), page_size(), MADV_DONTNEED);
}

[[gnu::always_inline]] inline void spin(std::uint64_t turns) {
#if defined(__x86_64__)
  asm volatile(".p2align 4\n1: dec %0\njnz 1b" : "+r"(turns) : : "cc");
#elif defined(__aarch64__)
  asm volatile("1: subs %0, %0, 1\nb.ne 1b" : "+r"(turns) : : "cc");
#else
  while (--turns != 0) asm volatile("");
#endif
}

}  // namespace

extern "C" {

void self_test_long_loop(std::uint64_t turns) { spin(turns); }
void self_test_short_loop(std::uint64_t thirds) { spin(thirds / 3); }
void self_test_heavy(std::uint64_t turns) { self_test_long_loop(turns); }
void self_test_light(std::uint64_t turns) { self_test_short_loop(turns); }

// The turns vary, so that no period of sampling keeps step with them.
void self_test_alternate() {
  for (std::uint64_t round = 0; round < 40'000; ++round) {
    self_test_heavy(3000 + round % 997);
    self_test_light(3000 + round % 997);
  }
}

void self_test_store(volatile char* page, unsigned touches) {
  for (unsigned touch = 0; touch < touches; ++touch) {
    discard(page);
    *page = 1;
  }
}

void self_test_load(volatile char* page, unsigned touches) {
  for (unsigned touch = 0; touch < touches; ++touch) {
    discard(page);
    if (*page != 0) std::abort();
  }
}

void self_test_left(Touch touch, char* page, unsigned touches) { touch(page, touches); }
void self_test_right(char* page, unsigned touches, Touch touch) { touch(page, touches); }

int self_test_compare(const void* page, const void* /*other*/) {
  self_test_store(*static_cast<char* const*>(page), perfhost::self_test::many_faults);
  return 0;
}

// Most builds of libc keep no frame pointers.
void self_test_sort(char* page) {
  std::array<char*, 2> pages = {page, page};
  std::qsort(static_cast<void*>(pages.data()), pages.size(), sizeof(char*), self_test_compare);
}
}

namespace perfhost::self_test {
namespace {

void make_rows(char* page, const char* first, const char* second) {
  prctl(PR_SET_NAME, first);
  self_test_left(self_test_store, page, 50);
  self_test_right(page, 20, self_test_load);
  prctl(PR_SET_NAME, second);
  self_test_left(self_test_load, page, 25);
  self_test_right(page, 5, self_test_store);
  prctl(PR_SET_NAME, "last");
}

}  // namespace

Page::Page()
    : data_(static_cast<char*>(
          mmap(nullptr, page_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
  if (data_ == MAP_FAILED) kernel::throw_errno("cannot map a page");
  fault(1);
}

Page::~Page() { munmap(data_, page_size()); }

void Page::fault(unsigned times, std::size_t offset) const {
  self_test_store(data_ + offset, times);
}

void run_workload(const std::string& name, const std::vector<std::string>& arguments) {
  std::vector<std::string> names = {"rows", "stack", "loops"};
  for (const auto& workload : perf_workloads()) {
    if (workload.name == name) return workload.run_with(arguments);
    names.emplace_back(workload.name);
  }
  const Page page;
  if (name == "rows") {
    make_rows(page.data(), "rehearsal", "rehearsal");
    make_rows(page.data(), "first", "second");
  } else if (name == "stack") {
    self_test_sort(page.data());
  } else if (name == "loops") {
    self_test_alternate();
  } else {
    throw UsageError(unknown_name_message("workload", name, names));
  }
}

std::string plugin_path() {
  Dl_info place{};
  if (dladdr(reinterpret_cast<void*>(self_test_store), &place) == 0)
    throw Error("cannot find the file of the test plugin");
  return place.dli_fname;
}

}  // namespace perfhost::self_test
