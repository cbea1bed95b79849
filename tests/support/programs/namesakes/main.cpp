// Functions that share names, in a process that changes its own. The page faults are:
//
//   first   work(int) 110, work(double) 70, helper in left.c 50 and in right.c 30
//           hash 60: 20 called, and 40 inlined in mixed, which has 5 of its own
//           mix 24: 15 called, and 9 inlined in mixed
//           inlined only: step in left.c 12 and in right.c 8, scale(int) 7, scale(double) 3
//   second  finish 200, after an exec of the program that the first argument names
#include <sys/mman.h>
#include <unistd.h>

#include "faults.h"

volatile char* next_page;

extern "C" void left();
extern "C" void right();

[[gnu::noinline]] void work(int count) { FAULT(count); }
[[gnu::noinline]] void work(double count) { FAULT(static_cast<int>(count)); }

[[gnu::always_inline]] inline void scale(int count) { FAULT(count); }
[[gnu::always_inline]] inline void scale(double count) { FAULT(static_cast<int>(count)); }

#ifdef NEVER_INLINE
#define INLINE [[gnu::noinline]] inline
#else
#define INLINE [[gnu::always_inline]] inline
#endif

INLINE void hash(int count) { FAULT(count); }

namespace {
INLINE void mix(int count) { FAULT(count); }
}  // namespace

[[gnu::noinline]] void mixed() {
  hash(40);
  mix(9);
  FAULT(5);
}

[[gnu::noinline]] void scaled() {
  scale(7);
  scale(3.0);
}

[[gnu::noinline]] void finish() { FAULT(200); }

int main(int count, char** arguments) {
  next_page = static_cast<char*>(mmap(nullptr, 64 << 20, PROT_READ | PROT_WRITE,
                                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  madvise(const_cast<char*>(next_page), 64 << 20, MADV_NOHUGEPAGE);
  if (count == 1) {
    finish();
    return 0;
  }
  work(110);
  work(70.0);
  left();
  right();
  mixed();
  scaled();
  void (*volatile call)(int) = hash;
  call(20);
  call = mix;
  call(15);
  return execl(arguments[1], arguments[1], nullptr);
}
