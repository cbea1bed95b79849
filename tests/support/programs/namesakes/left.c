#include "faults.h"

__attribute__((noinline)) static void helper(void) { FAULT(50); }

__attribute__((always_inline)) static inline void step(void) { FAULT(12); }

void left(void) {
  helper();
  step();
}
