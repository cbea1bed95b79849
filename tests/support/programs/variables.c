/* Writes once to each of 5 pages of an initialized array, 7 of a zeroed one and 9 of the heap. */
#include <stdlib.h>

enum { page = 1 << 16 }; /* The largest that Linux has. */

/* The page at each end may be shared with other variables, so it is left alone. */
volatile char initialized[7 * page] = {1};
volatile char zeroed[9 * page];

__attribute__((noinline)) void touch(volatile char* memory, size_t pages) {
  for (size_t index = 1; index <= pages; ++index) memory[index * page] = 1;
}

int main(void) {
  touch(initialized, 5);
  touch(zeroed, 7);
  touch(malloc((size_t)11 * page), 9);
  return 0;
}
