/* Takes a page fault in `leaf` under a stack that is hard to unwind: `awkward-stacks KIND [N]`.
 * The kinds `clock` and `sleep` spend time instead. With `KIND N MILLISECONDS`, so does `caller`,
 * asleep if that is negative. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define KEPT __attribute__((noinline, used))
/* After a call, this keeps it from becoming a jump. */
#define STAY() __asm__ volatile("" ::: "memory")

static volatile char* fresh_page;

KEPT void leaf(void) { *fresh_page = 1; }

static long busy_milliseconds;
void work(long milliseconds);

/* NOLINTBEGIN(bugprone-signal-handler): the signal is raised where nothing else is going on. */
KEPT void caller(void) {
  leaf();
  if (busy_milliseconds > 0) work(busy_milliseconds);
  if (busy_milliseconds < 0) usleep((useconds_t)-busy_milliseconds * 1000);
  STAY();
}

KEPT void large_frame(void) {
  volatile char bytes[120 << 10];
  for (size_t index = 0; index < sizeof(bytes); index += 512) bytes[index] = 0;
  caller();
  STAY();
}

/* Most of its pages are never in memory. */
KEPT void hollow_frame(void) {
  volatile char bytes[400 << 10];
  bytes[0] = 0;
  caller();
  bytes[1] = bytes[0];
}

/* Likewise, but small enough for the kernel to copy. */
KEPT void gap_frame(void) {
  volatile char bytes[40 << 10];
  bytes[0] = 0;
  caller();
  bytes[1] = bytes[0];
}

KEPT void descend(long depth) {
  volatile char bytes[520];
  bytes[0] = 0;
  depth > 1 ? descend(depth - 1) : caller();
  bytes[1] = bytes[0];
}

KEPT void recurse(long depth) {
  volatile long two_words[2];
  two_words[0] = depth;
  depth > 1 ? recurse(depth - 1) : caller();
  two_words[1] = two_words[0];
}

KEPT void handler(int number) {
  (void)number;
  caller();
  STAY();
}

KEPT void interrupted(void) {
  signal(SIGUSR1, handler);
  raise(SIGUSR1);
  STAY();
}

KEPT void interrupted_aside(void) {
  static char bytes[64 << 10];
  sigaltstack(&(stack_t){.ss_sp = bytes, .ss_size = sizeof(bytes)}, NULL);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
  raise(SIGUSR1);
  STAY();
}

static long fiber_depth;

KEPT void fiber_main(void) {
  fiber_depth != 0 ? descend(fiber_depth) : hollow_frame();
  STAY();
}

#ifdef __GLIBC__
KEPT void run_fiber(long depth) {
  static char bytes[1 << 20];
  ucontext_t here;
  ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = bytes, .ss_size = sizeof(bytes)};
  fiber.uc_link = &here;
  fiber_depth = depth;
  makecontext(&fiber, fiber_main, 0);
  swapcontext(&here, &fiber);
}
#endif

KEPT void* deep_thread_main(void* depth) {
  descend(*(long*)depth);
  return NULL;
}

KEPT void* thread_main(void* unused) {
  caller();
  return unused;
}

KEPT void spin(long milliseconds) {
  struct timespec start;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &start);
  do {
    clock_gettime(CLOCK_MONOTONIC, &now);
  } while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 <
           milliseconds);
}

/* By the thread's own clock, so that a busy machine does not shorten it. */
KEPT void work(long milliseconds) {
  for (const clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000); clock() < end;)
    spin(1);
}
/* NOLINTEND(bugprone-signal-handler) */

KEPT void rest(long milliseconds) {
  usleep((useconds_t)milliseconds * 1000);
  STAY();
}

int main(int argc, char** argv) {
  const char* kind = argv[1];
  long count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
  pthread_t thread;
  busy_milliseconds = argc > 3 ? strtol(argv[3], NULL, 10) : 0;
  fresh_page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (strcmp(kind, "leaf") == 0) caller();
  if (strcmp(kind, "large") == 0) large_frame();
  if (strcmp(kind, "deep") == 0) recurse(count);
  if (strcmp(kind, "hollow") == 0) hollow_frame();
  if (strcmp(kind, "gap") == 0) gap_frame();
  if (strcmp(kind, "late") == 0) work(busy_milliseconds);
  if (strcmp(kind, "wide") == 0 || strcmp(kind, "late") == 0) descend(count);
  if (strcmp(kind, "wide-thread") == 0 &&
      pthread_create(&thread, NULL, deep_thread_main, &count) == 0)
    pthread_join(thread, NULL);
#ifdef __GLIBC__
  if (strcmp(kind, "fiber") == 0) run_fiber(count);
#endif
  if (strcmp(kind, "aside") == 0) interrupted_aside();
  if (strcmp(kind, "signal") == 0) interrupted();
  if (strcmp(kind, "fork") == 0) fork() == 0 ? caller() : (void)wait(NULL);
  if (strcmp(kind, "thread") == 0 && pthread_create(&thread, NULL, thread_main, NULL) == 0)
    pthread_join(thread, NULL);
  if (strcmp(kind, "clock") == 0) work(count);
  for (long turn = 0; strcmp(kind, "sleep") == 0 && turn < count; ++turn) {
    rest(200);
    work(50);
  }
  return 0;
}
