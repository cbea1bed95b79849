// Allocates, holds and leaks, and prints the truth: "EVENT FUNCTION BYTES" on each line.
// Usage: known-heap KIBIBYTES_A_SITE [--wait]
#include <malloc.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

namespace {

std::size_t unit;

void tell(const char* function, std::size_t allocated, std::size_t at_peak, std::size_t at_end) {
  dprintf(STDOUT_FILENO, "heap-allocated %s %zu\nheap-peak %s %zu\nheap-live %s %zu\n", function,
          allocated, function, at_peak, function, at_end);
}

// So that the compiler keeps the call.
template <typename Type>
Type* used(Type* block) {
  asm volatile("" : : "r"(block) : "memory");
  return block;
}

struct Link {
  Link* next;
  char rest[248];
};

}  // namespace

// NOLINTBEGIN(clang-analyzer-unix.Malloc, clang-analyzer-cplusplus.NewDeleteLeaks): on purpose.
extern "C" {

[[gnu::noinline]] void churn_small() {
  for (std::size_t left = 2 * unit / 128; left != 0; --left) free(used(malloc(128)));
  tell(__func__, 2 * unit, 0, 0);
}

[[gnu::noinline]] void churn_huge() {
  for (int round = 0; round < 4; ++round) free(used(calloc(4, unit / 16)));
  tell(__func__, unit, 0, 0);
}

[[gnu::noinline]] void leak_small() {
  for (std::size_t left = unit / 512; left != 0; --left) used(malloc(512));
  tell(__func__, unit, unit, unit);
}

[[gnu::noinline]] void leak_huge() {
  used(new char[unit / 2]);
  tell(__func__, unit / 2, unit / 2, unit / 2);
}

[[gnu::noinline]] void leak_aligned() {
  for (std::size_t left = unit / 4 / 4096; left != 0; --left) {
    used(aligned_alloc(64, 4096));
    used(memalign(256, 4096));
  }
  tell(__func__, unit / 2, unit / 2, unit / 2);
}

// The last realloc fails, which leaves the block where it was.
[[gnu::noinline]] void leak_grown() {
  void* block = used(realloc(used(realloc(used<void>(nullptr), unit / 4)), unit / 2));
  if (used(realloc(block, SIZE_MAX / 4)) != nullptr) abort();
  tell(__func__, unit / 4 + unit / 2, unit / 2, unit / 2);
}

[[gnu::noinline]] Link* hold_small() {
  Link* list = nullptr;
  for (std::size_t left = unit / sizeof(Link); left != 0; --left) list = used(new Link{list});
  tell(__func__, unit, unit, 0);
  return list;
}

[[gnu::noinline]] void hold_huge() {
  std::vector<char> held;
  held.reserve(unit);
  used(held.data());
  tell(__func__, unit, unit, 0);
}
}
// NOLINTEND(clang-analyzer-unix.Malloc, clang-analyzer-cplusplus.NewDeleteLeaks)

int main(int count, char** words) {
  if (count < 2) return 2;
  unit = std::strtoul(words[1], nullptr, 10) << 10;
  if (count > 2) getchar();
  churn_small();
  churn_huge();
  // One thread frees what another has allocated.
  Link* list = nullptr;
  std::thread holder([&] { list = hold_small(); });
  leak_small();
  leak_huge();
  leak_aligned();
  leak_grown();
  holder.join();
  hold_huge();
  while (list != nullptr) {
    const Link* first = list;
    list = first->next;
    delete first;
  }
}
