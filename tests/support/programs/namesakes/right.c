#include "faults.h"

__attribute__((noinline)) static void helper(void) { FAULT(30); }

__attribute__((always_inline)) static inline void step(void) { FAULT(8); }

void right(void) {
  helper();
  step();
}
