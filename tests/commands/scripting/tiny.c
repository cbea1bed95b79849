/* A program without a C library, whose few symbols any tool names alike. */
#include <sys/syscall.h>

static volatile char pages[8][4096];

static void touch_pages(int first) {
  for (int page = first; page < 8; page += 2) pages[page][0] = 1;
}

static void touch_odd_pages(void) { touch_pages(1); }

void begin(void) {
  touch_pages(0);
  touch_odd_pages();
#ifdef __aarch64__
  __asm__ volatile("mov x8, %0; mov x0, 0; svc 0" : : "i"(SYS_exit));
#else
  __asm__ volatile("syscall" : : "a"(SYS_exit), "D"(0));
#endif
}
