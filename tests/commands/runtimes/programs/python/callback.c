/* Python calls this, and this calls back. */
#include <time.h>

__attribute__((noinline)) static void c_leaf(void) {
  for (const clock_t end = clock() + CLOCKS_PER_SEC / 16; clock() < end;) {
    for (volatile int count = 0; count < 20000; ++count) {
    }
  }
}

__attribute__((noinline)) static void c_inner(void (*call_back)(void)) {
  call_back();
  c_leaf();
}

void c_outer(void (*call_back)(void)) { c_inner(call_back); }
