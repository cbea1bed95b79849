#include "bell.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define LOAD(word) __atomic_load_n(&(word), __ATOMIC_RELAXED)
#define STORE(word, value) __atomic_store_n(&(word), value, __ATOMIC_RELAXED)

/* After this many nanoseconds, the recorder is taken for dead. */
#define LONGEST_WAIT 5000000000

static struct heap_channel* channel; /* May stay null. */
static uintptr_t main_stack_end;

uint64_t read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* System calls are made directly: a wrapper may be interposed, or be a cancellation point. */
static void* map(void* address, size_t size, int flags, long file) {
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  return (void*)syscall(SYS_mmap, address, size, PROT_READ | PROT_WRITE, flags, file, 0L);
}

/* The variable may outlive its recorder, and then name any file. */
static struct heap_channel* open_channel(const char* path) {
  struct stat status;
  if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_nlink != 0 ||
      status.st_size != sizeof(struct heap_channel))
    return NULL;
  const long file = syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
  if (file < 0) return NULL;
  struct heap_channel* mapped = map(NULL, sizeof(*mapped), MAP_SHARED, file);
  syscall(SYS_close, file);
  if (mapped == MAP_FAILED) return NULL;
  madvise(mapped, sizeof(*mapped), MADV_DONTDUMP);
  if (mapped->magic == HEAP_CHANNEL_MAGIC) return mapped;
  syscall(SYS_munmap, mapped, sizeof(*mapped));
  return NULL;
}

bool open_bell(void) {
  void* const bell = (void*)HEAP_BELL_ADDRESS;
  if (map(bell, 8, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1) != bell) return false;
  channel = open_channel(getenv(HEAP_CHANNEL_VARIABLE));
  main_stack_end = (uintptr_t)environ;
  return true;
}

/* A thread's descriptor lies at the end of its stack, and the environment at the first one's. */
static uint64_t bytes_of_sample(void) {
  const uint64_t other_fields = 1536, guess = 64 << 10, most = 2 << 20;
  const uint64_t copied = LOAD(channel->copy_bytes);
  if (copied != 0) return copied + other_fields;
  const uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  const uint64_t of_main = main_stack_end - here, of_other = (uintptr_t)pthread_self() - here;
  const uint64_t used = of_main < of_other ? of_main : of_other;
  return (used < most ? used : guess) + other_fields;
}

static void wait_for_room(void) {
  const unsigned lane = (unsigned)sched_getcpu() % HEAP_CHANNEL_LANES;
  for (const uint64_t start = read_clock(CLOCK_MONOTONIC); LOAD(channel->room) != 0;) {
    const uint64_t drained = LOAD(channel->drained[lane]);
    if (LOAD(channel->written[lane]) - drained < LOAD(channel->room)) break;
    if (read_clock(CLOCK_MONOTONIC) - start > LONGEST_WAIT) STORE(channel->room, 0);
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 200000}, NULL);
  }
}

static void write_to_bell(struct heap_message message) {
#if defined(__x86_64__)
  __asm__ volatile("movq $0, (%0)"
                   :
                   : "r"((uintptr_t)HEAP_BELL_ADDRESS), "c"(message.kind_and_number),
                     "d"(message.address), "S"(message.size), "D"(message.weight)
                   : "memory");
#else
  register uint64_t x0 __asm__("x0") = message.kind_and_number;
  register uint64_t x1 __asm__("x1") = message.address;
  register uint64_t x2 __asm__("x2") = message.size;
  register uint64_t x3 __asm__("x3") = message.weight;
  __asm__ volatile("str xzr, [%0]"
                   :
                   : "r"((uintptr_t)HEAP_BELL_ADDRESS), "r"(x0), "r"(x1), "r"(x2), "r"(x3)
                   : "memory");
#endif
}

static void ring(struct heap_message message) {
  if (channel) wait_for_room();
  write_to_bell(message);
  if (!channel) return;
  const unsigned lane = (unsigned)sched_getcpu() % HEAP_CHANNEL_LANES;
  __atomic_add_fetch(&channel->written[lane], bytes_of_sample(), __ATOMIC_RELAXED);
}

void tell_started(enum heap_message_kind kind) { ring((struct heap_message){kind, 0, 0, 0}); }

uint64_t tell_allocated(uintptr_t address, uint64_t size, uint64_t weight) {
  uint64_t number = channel ? __atomic_add_fetch(&channel->last_number, 1, __ATOMIC_RELAXED) : 0;
  if (number >= HEAP_CHANNEL_BLOCKS) number = 0;
  ring((struct heap_message){HEAP_ALLOCATED | number << HEAP_KIND_BITS, address, size, weight});
  return number;
}

void tell_freed(uintptr_t address, uint64_t number) {
  if (number != 0) {
    STORE(channel->freed_at[number], read_clock(CLOCK_MONOTONIC));
  } else {
    ring((struct heap_message){HEAP_FREED, address, 0, 0});
  }
}

void tell_kept(uint64_t number) {
  if (number != 0) {
    STORE(channel->freed_at[number], 0);
  } else {
    ring((struct heap_message){HEAP_KEPT, 0, 0, 0});
  }
}
