/* Keeps a CPU busy for so many microseconds, under main, handle and work. */
#include <stdlib.h>
#include <time.h>

static volatile long sink;

static long microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

__attribute__((noinline)) static void work(void) {
  for (int step = 0; step < 50000; ++step) sink = step;
}

__attribute__((noinline)) static void handle(long length) {
  while (microseconds() < length) work();
}

int main(int count, char** words) {
  handle(count > 1 ? strtol(words[1], NULL, 10) : 0);
  return 0;
}
