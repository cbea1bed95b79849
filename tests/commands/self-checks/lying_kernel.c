/* For LD_PRELOAD: opens another event than was asked for, in the way that $LIE names. */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

static void distort(struct perf_event_attr* event, const char* lie) {
  if (strcmp(lie, "crash") == 0) abort();
  if (strcmp(lie, "early") == 0) event->disabled = 0;
  if (strcmp(lie, "forward") == 0) event->write_backward = 0;
  if (strcmp(lie, "period") == 0) event->sample_period *= 2;
  if (strcmp(lie, "stack") == 0 && event->sample_stack_user != 0) event->sample_stack_user = 16;
  if (strcmp(lie, "stack") == 0) event->sample_max_stack = 1;
  if (strcmp(lie, "address") == 0 && event->type == PERF_TYPE_BREAKPOINT) event->bp_addr = 0x10000;
  if (strcmp(lie, "event") == 0 && event->config == PERF_COUNT_SW_PAGE_FAULTS)
    event->config = PERF_COUNT_SW_EMULATION_FAULTS;
}

long syscall(long number, ...) {
  va_list list;
  va_start(list, number);
  void* first = va_arg(list, void*);
  long rest[5];
  for (int index = 0; index < 5; ++index) rest[index] = va_arg(list, long);
  va_end(list);

  struct perf_event_attr event;
  const char* lie = getenv("LIE");
  if (number == SYS_perf_event_open && first != NULL && lie != NULL) {
    event = *(struct perf_event_attr*)first;
    distort(&event, lie);
    first = &event;
  }
  union {
    void* address;
    long (*call)(long, ...);
  } real = {dlsym(RTLD_NEXT, "syscall")};
  return real.call(number, first, rest[0], rest[1], rest[2], rest[3], rest[4]);
}
