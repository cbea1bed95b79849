/* Usage: heap-cases CASE */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define MIB (1 << 20)

static void* volatile kept;

APART void in_parent(void) { kept = malloc(8 * MIB); }
APART void in_child(void) { kept = malloc(4 * MIB); }
APART void before_exec(void) { kept = malloc(2 * MIB); }
APART void after_exec(void) {
  void* block = NULL;
  if (posix_memalign(&block, 64, MIB) == 0) kept = block;
}

/* The child frees its copy of the parent's block, which the parent still leaks. */
static int with_family(char* program) {
  in_parent();
  if (fork() == 0) {
    free(kept);
    in_child();
    _exit(0);
  }
  wait(NULL);
  before_exec();
  free(kept);
  if (fork() == 0) {
    before_exec();
    execlp(program, program, "after-exec", NULL);
    _exit(1);
  }
  wait(NULL);
  return 7;
}

APART void turn_over(void) {
  for (int round = 0; round < 200; ++round) free(kept = malloc(64 << 10));
}
APART void drip(void) { kept = malloc(1000); }

/* Turns over 260 GB, and leaks 20 MB. */
static void leak_beside_churn(void) {
  for (int round = 0; round < 20000; ++round) {
    turn_over();
    drip();
  }
}

APART void many_blocks(void) {
  enum { count = 75000 };
  static void* blocks[count];
  for (int index = 0; index < count; ++index) blocks[index] = malloc(100);
  for (int index = 0; index < count - 1000; ++index) free(blocks[index]);
}

APART void descend(int depth) {
  volatile char room[1000];
  room[0] = 0;
  depth == 0 ? (void)(kept = malloc(MIB)) : descend(depth - 1);
  room[1] = room[0];
}

static int keeps_errno(void) {
  for (int round = 0; round < 100; ++round) {
    errno = EDOM;
    free(kept = malloc(64 << 10));
    if (*(volatile int*)&errno != EDOM) return 0;
  }
  volatile size_t too_many = SIZE_MAX / 2;
  return (kept = calloc(too_many, 4)) == NULL && *(volatile int*)&errno == ENOMEM;
}

int main(int count, char** words) {
  const char* name = count > 1 ? words[1] : "";
  if (strcmp(name, "family") == 0) return with_family(words[0]);
  if (strcmp(name, "errno") == 0) return !keeps_errno();
  if (strcmp(name, "after-exec") == 0) after_exec();
  if (strcmp(name, "churn") == 0) leak_beside_churn();
  if (strcmp(name, "many") == 0) many_blocks();
  if (strcmp(name, "deep") == 0) descend(25);
  return 0;
}
