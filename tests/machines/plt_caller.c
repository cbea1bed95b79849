// Spends its time in a leaf, in the PLT and in a leaf of libc, all under main, outer and inner.
#include <stdlib.h>

__attribute__((noinline)) long leaf(long value) {
  for (int turn = 0; turn < 3; ++turn) __asm__ volatile("" : "+r"(value));
  return value;
}

__attribute__((noinline)) long inner(long turns) {
  long sum = 0;
  for (long turn = 0; turn < turns; ++turn) sum += labs(turn) + leaf(turn);
  return sum;
}

__attribute__((noinline)) long outer(long turns) { return inner(turns) + 1; }

int main(int argc, char** argv) {
  (void)argv;
  return outer(argc * 5000000L) == 0;
}
