// A program to step through, from one breakpoint to the next.
//
//   traced plain     calls, loops, jump tables, libc and system calls
//   traced special   also longjmp, and instructions that only the stepper carries out
//   traced           has no breakpoints: creates "go", and waits for the file "stop"
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <fcntl.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static volatile int sink;
static jmp_buf way_out;

APART void leaf(int value) { sink += value; }

// Deeper than the 64 returns that the CPU remembers.
APART void descend(int depth) {
  if (depth > 0) descend(depth - 1);
  leaf(depth);
  sink++;
}

APART void choose(int value) {
  switch (value % 6) {
    case 0:
      sink += 3;
      break;
    case 1:
      sink *= 5;
      break;
    case 2:
      sink ^= 7;
      break;
    case 3:
      sink -= 11;
      break;
    case 4:
      leaf(value);
      break;
    default:
      sink >>= 1;
  }
  sink &= 0xffff;
}

APART int compare(const void* first, const void* second) {
  return *(const int*)first - *(const int*)second;
}

APART void sort_numbers(void) {
  int numbers[40];
  for (int index = 0; index < 40; ++index) numbers[index] = index * 7919 % 101;
  qsort(numbers, 40, sizeof(int), compare);
  char text[32];
  sink += snprintf(text, sizeof(text), "%d %x", numbers[3], numbers[30]);
}

APART void plain(void) {
  descend(70);
  for (int index = 0; index < 60; ++index) choose(index);
  sink += getppid() != 0;
  sort_numbers();
  sink += getpid() != 0;
}

APART void jump_out(int depth) {
  if (depth == 0) longjmp(way_out, 1);
  if (depth > 0) jump_out(depth - 1);
  sink++;
}

APART void write_payloads(void) {
  __asm__ volatile("ptwrite %0" : : "a"(0x1122334455667788L));
  leaf(1);
  __asm__ volatile("ptwrite %0" : : "a"(0x6f6c6c6568L));
  sink++;
}

APART void transact(void) {
  __asm__ volatile("xbegin 1f; 1:" ::: "eax", "memory");
  leaf(2);
  __asm__ volatile("xend; nop; xbegin 2f; nop; xabort $1; ud2; 2:" ::: "eax", "memory");
  sink++;
}

APART void special(void) {
  if (setjmp(way_out) == 0) jump_out(5);
  write_payloads();
  transact();
  sink++;
}

int main(int count, char** arguments) {
  if (count == 1) {
    close(creat("go", 0600));
    for (int tries = 0; tries < 60000 && access("stop", F_OK) != 0; ++tries) usleep(1000);
    return 0;
  }
  const int is_special = strcmp(arguments[1], "special") == 0;
  __asm__ volatile("int3");
  plain();
  if (is_special) special();
  __asm__ volatile("int3");
  return 0;
}
