/* Looks like a Node whose V8 is of a release to come. */
#include <time.h>

int v8dbg_SmiTag = 0;
int major __asm__("_ZN2v88internal7Version6major_E") = 99;
int minor __asm__("_ZN2v88internal7Version6minor_E") = 1;

int main(void) {
  while (clock() < CLOCKS_PER_SEC / 10) {
    for (volatile int round = 0; round < 100000; ++round) continue;
  }
  return 0;
}
