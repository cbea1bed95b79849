// Each function has one caller, whose name is its own without the last word. Only those that end
// in "lib" call into the C library. So the innermost of them tells what a whole stack must be.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <ucontext.h>

// GCC would otherwise merge functions that are alike.
#ifdef __clang__
#define OWN __attribute__((noinline))
#else
#define OWN __attribute__((noipa))
#endif

// Writing it after a call keeps that from being a tail call.
static _Thread_local volatile long sink;
static const char* volatile text = "short";
static volatile long rounds_between_clocks = 200;

OWN long main_runlib_saves_leaf(long value) { return value * 3 + sink; }

OWN long main_runlib_saves_many(long a, long b, long c, long d, long e, long f, long g, long h) {
  return a + b + c + d + e + f + g * h + sink;
}

OWN void main_runlib_saves(long seed) {
  const long a = main_runlib_saves_leaf(seed);
  const long b = main_runlib_saves_leaf(a);
  const long c = main_runlib_saves_leaf(b);
  const long d = main_runlib_saves_leaf(c);
  const long e = main_runlib_saves_leaf(d);
  sink = main_runlib_saves_many(seed, a, b, c, d, e, a, b) ^ a ^ b ^ c ^ d ^ e ^ seed;
}

OWN void main_runlib_alloca_aligned_fill(volatile unsigned char* bytes, long count) {
  while (count-- != 0) bytes[count] = (unsigned char)count;
}

OWN void main_runlib_alloca_aligned(long count) {
  _Alignas(64) unsigned char bytes[64];
  main_runlib_alloca_aligned_fill(bytes, count);
  sink = bytes[0];
}

OWN void main_runlib_alloca_both_touch(volatile unsigned char* first,
                                       volatile unsigned char* second) {
  *first = *second = 1;
}

OWN void main_runlib_alloca_both(long count) {
  _Alignas(64) unsigned char bytes[64];
  main_runlib_alloca_both_touch(bytes, alloca(count));
  sink = bytes[0];
}

OWN void main_runlib_alloca(long count) {
  volatile unsigned char* bytes = alloca(count);
  bytes[0] = 1;
  main_runlib_alloca_aligned(count);
  main_runlib_alloca_both(count);
  sink = bytes[0];
}

OWN long main_runlib_switch_case(long value) { return value + sink + 7; }

OWN __attribute__((cold)) void main_runlib_switch_rare(long value) { sink = sink * value; }

OWN void main_runlib_switch(long value) {
  switch (value & 7) {
    case 0:
      sink = main_runlib_switch_case(value) + 1;
      break;
    case 1:
      sink = main_runlib_switch_case(sink) * value;
      break;
    case 2:
      sink = value / 3;
      break;
    case 3:
      main_runlib_switch_rare(value);
      sink = value;
      break;
    case 4:
      sink = main_runlib_switch_case(4) - value;
      break;
    case 5:
      sink = sink ^ value;
      break;
    default:
      break;
  }
}

OWN long main_runlib_goto_step(long value) { return value - sink + 9; }

OWN void main_runlib_goto(const unsigned char* program) {
  static void* const handlers[] = {&&stop, &&step, &&twice};
  long value = 1;
  goto* handlers[*program++];
step:
  value = main_runlib_goto_step(value);
  goto* handlers[*program++];
twice:
  value = value * 2 + sink;
  goto* handlers[*program++];
stop:
  sink = value;
}

// This one is the caller's only by a tail call, which leaves no frame.
static OWN long main_runlib_landing(long value) { return value * sink + 11; }
OWN long main_runlib_tail(long value) { return main_runlib_landing(value + sink); }

OWN void main_runlib_lengthlib(void) {
  for (int count = 0; count < 4; ++count) sink = (long)strlen(text);
}

OWN int main_runlib_sortlib_compare(const void* left, const void* right) {
  return *(const int*)left - *(const int*)right;
}

OWN void main_runlib_sortlib(void) {
  int numbers[] = {3, 1, 4, 2};
  qsort(numbers, 4, sizeof(int), main_runlib_sortlib_compare);
  sink = numbers[0];
}

OWN void main_runlib_raiselib_handler(int number) {
  for (long count = rounds_between_clocks * 10; count != 0; --count) sink = number;
}

OWN void main_runlib_raiselib(void) {
  (void)raise(SIGUSR1);
  (void)raise(SIGUSR2);
  sink = 0;
}

OWN void thread_spin(void) {
  for (long count = rounds_between_clocks * rounds_between_clocks * 200; count != 0; --count)
    sink = count;
}

OWN void* thread(void* unused) {
  thread_spin();
  sink = 1;
  return unused;
}

OWN void fiber(void) {
  for (long count = rounds_between_clocks * rounds_between_clocks * 200; count != 0; --count)
    sink = ~count;
}

OWN void main_startlib(void) {
  // On 32-bit x86 the two kinds of handler have different frames.
  struct sigaction action = {.sa_handler = main_runlib_raiselib_handler};
  sigaction(SIGUSR1, &action, NULL);
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGUSR2, &action, NULL);
  pthread_t other;
  if (pthread_create(&other, NULL, thread, NULL) != 0) abort();
  pthread_join(other, NULL);
#ifdef __GLIBC__
  static _Alignas(16) char stack[65536];
  static ucontext_t here, there;
  getcontext(&there);
  there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof(stack) / 2};
  there.uc_link = &here;
  makecontext(&there, fiber, 0);
  swapcontext(&here, &there);
#endif
  sink = 2;
}

OWN _Noreturn void main_runlib(long milliseconds) {
  static const unsigned char program[] = {1, 2, 1, 2, 0};
  do {
    for (long round = 0; round < rounds_between_clocks; ++round) {
      main_runlib_saves(round);
      main_runlib_alloca(1 + round % 8);
      main_runlib_switch(round);
      main_runlib_goto(program);
      sink = main_runlib_tail(round);
      main_runlib_lengthlib();
      if (round % 4 == 0) main_runlib_sortlib();
    }
    main_runlib_raiselib();
  } while (clock() < milliseconds * (CLOCKS_PER_SEC / 1000));
  exit(0);
}

int main(void) {
  main_startlib();
  main_runlib(200);
}
