// Preloaded, this plays a PMU of type 4242 that writes a trace. Its events are the kernel's dummy
// ones, and its AUX area is plain memory. Once the file "go" exists, it writes the file "trace" to
// the first such area, with the real time in its timing packets, and then creates "fed".
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { simulated_type = 4242, most_files = 1024, largest_area = 1 << 20 };

static char is_simulated[most_files];
static struct perf_event_mmap_page* controls[most_files];
static struct {
  struct perf_event_mmap_page* control;
  char* bytes;
  size_t size;
  int overwrites;
} area;

long syscall(long number, ...) {
  long (*real)(long, ...) = NULL;
  *(void**)&real = dlsym(RTLD_NEXT, "syscall");
  long words[6];
  va_list list;
  va_start(list, number);
  struct perf_event_attr* given = va_arg(list, struct perf_event_attr*);
  for (int index = 1; index < 6; ++index) words[index] = va_arg(list, long);
  va_end(list);
  const int simulates =
      number == SYS_perf_event_open && given != NULL && given->type == simulated_type;
  struct perf_event_attr dummy;
  if (simulates) {
    dummy = *given;
    dummy.type = PERF_TYPE_SOFTWARE;
    dummy.config = PERF_COUNT_SW_DUMMY;
  }
  // Only the members of its groups may sample its trace. Their samples get none of it.
  const int leader = (int)words[3];
  const int samples_trace = number == SYS_perf_event_open && given != NULL && leader >= 0 &&
                            leader < most_files && is_simulated[leader] &&
                            given->aux_sample_size != 0;
  if (samples_trace) {
    dummy = *given;
    dummy.aux_sample_size = 0;
  }
  const long result = real(number, simulates || samples_trace ? &dummy : given, words[1], words[2],
                           words[3], words[4], words[5]);
  if (number == SYS_perf_event_open && result >= 0 && result < most_files)
    is_simulated[result] = (char)simulates;
  return result;
}

static void set_times(char* trace, size_t size) {
  const uint64_t now = __builtin_ia32_rdtsc();
  for (char* found; (found = memmem(trace, size, "TheTime", 7)) != NULL;) memcpy(found, &now, 7);
}

static void* feed(void* unused) {
  static char trace[1 << 20];
  while (access("go", F_OK) != 0) usleep(1000);
  const size_t size = (size_t)read(open("trace", O_RDONLY), trace, sizeof(trace));
  set_times(trace, size);
  // BTS writes whole records, and skips what is left at the end of the area.
  const size_t unit = getenv("RECORD_SIZE") != NULL ? strtoul(getenv("RECORD_SIZE"), NULL, 10) : 1;
  uint64_t head = 0;
  for (size_t done = 0; done < size; done += unit, head += unit) {
    if (head % area.size + unit > area.size) head += area.size - head % area.size;
    while (!area.overwrites &&
           head + unit - __atomic_load_n(&area.control->aux_tail, __ATOMIC_ACQUIRE) > area.size) {
      usleep(1000);
    }
    // TSan watches memcpy, and would not see what hardware writes.
    volatile char* const place = area.bytes + head % area.size;
    for (size_t index = 0; index < unit; ++index) place[index] = trace[done + index];
    const uint64_t shown = area.overwrites ? (head + unit) % area.size : head + unit;
    __atomic_store_n(&area.control->aux_head, shown, __ATOMIC_RELEASE);
  }
  close(creat("fed", 0600));
  return unused;
}

void* mmap(void* address, size_t size, int access, int flags, int file, off_t offset) {
  void* (*real)(void*, size_t, int, int, int, off_t) = NULL;
  *(void**)&real = dlsym(RTLD_NEXT, "mmap");
  const int simulates = file >= 0 && file < most_files && is_simulated[file];
  if (!simulates || offset == 0) {
    void* mapped = real(address, size, access, flags, file, offset);
    if (simulates) controls[file] = mapped;
    return mapped;
  }
  struct perf_event_mmap_page* control = controls[file];
  const int is_described = control->aux_offset == (uint64_t)offset && control->aux_size == size &&
                           control->aux_offset >= control->data_offset + control->data_size;
  if (!is_described || size > largest_area) {
    errno = is_described ? EPERM : EINVAL;
    return MAP_FAILED;
  }
  void* bytes = real(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (area.bytes != NULL) return bytes;
  area.control = control;
  area.bytes = bytes;
  area.size = size;
  area.overwrites = (access & PROT_WRITE) == 0;
  pthread_t thread;
  pthread_create(&thread, NULL, feed, NULL);
  pthread_detach(thread);
  return bytes;
}
