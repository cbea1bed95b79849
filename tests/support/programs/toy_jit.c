// Does what its arguments say, in order, as a JIT would. All its code goes to one address, and
// causes page faults that can be counted exactly.
//   map=NAME    names the code in the perf map     dump=NAME  names it in a jitdump file
//   run=N       causes N faults there              sync       waits until the recorder has looked
//   fork        goes on in a child, which comes back to after `join`
//   exec        goes on in a new program         sleep=MS   waits
//   die         ends with its dump unflushed
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { code_size = 256, stride = 1 << 16 };

__attribute__((noinline)) void touch(volatile char* pages, long count) {
  for (long page = 0; page < count; ++page) pages[page * stride] = 1;
}

typedef void (*Code)(volatile char*, long);

static Code code(void) {
  static char* place;
  if (place == NULL) {
    place = mmap((void*)0x20000000, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    memcpy(place, (const void*)(uintptr_t)touch, code_size);  // NOLINT(performance-no-int-to-ptr)
    __builtin___clear_cache(place, place + code_size);
  }
  return (Code)(uintptr_t)place;  // NOLINT(performance-no-int-to-ptr)
}

static void run(long count) {
  char* pages = mmap(NULL, count * stride, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(pages, count * stride, MADV_NOHUGEPAGE);
  code()(pages, count);
}

static void name_in_map(const char* name) {
  char path[64];
  snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
  FILE* map = fopen(path, "a");
  if (map == NULL) exit(1);
  fprintf(map, "%lx %x %s\n", (unsigned long)(uintptr_t)code(), code_size, name);
  fclose(map);
  printf("%s\n", path);
  fflush(stdout);
}

static uint64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

// Like V8's, this file gets nothing before the program ends.
static void name_in_dump(const char* name) {
  static FILE* dump;
  static uint64_t index;
  const uint32_t pid = getpid();
  if (dump == NULL) {
    char path[64];
    snprintf(path, sizeof(path), "jit-%u.dump", pid);
    dump = fopen(path, "w+");
    if (dump == NULL) exit(1);
    const uint32_t header[] = {0x4a695444, 1, 40, 0, 0, pid};
    const uint64_t time_and_flags[] = {now(), 0};
    if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
      exit(1);
    fwrite(header, sizeof(header), 1, dump);
    fwrite(time_and_flags, sizeof(time_and_flags), 1, dump);
  }
  const uint64_t start = (uintptr_t)code();
  const uint32_t head[] = {0, 56 + strlen(name) + 1};
  const uint64_t body[] = {now(), (uint64_t)pid << 32 | pid, start, start, code_size, index++};
  fwrite(head, sizeof(head), 1, dump);
  fwrite(body, sizeof(body), 1, dump);
  fwrite(name, strlen(name) + 1, 1, dump);
}

// It drains its buffers between two answers on `--control fifo:control,ack`.
static void wait_for_recorder(void) {
  const int control = open("control", O_WRONLY);
  const int ack = open("ack", O_RDONLY);
  char answer[5];
  for (int turn = 0; turn < 3; ++turn) {
    if (write(control, "ping\n", 5) != 5 || read(ack, answer, sizeof(answer)) <= 0) exit(1);
  }
  close(control);
  close(ack);
}

int main(int argc, char** argv) {
  for (int at = 1; at < argc; ++at) {
    const char* word = argv[at];
    if (strncmp(word, "map=", 4) == 0) name_in_map(word + 4);
    if (strncmp(word, "dump=", 5) == 0) name_in_dump(word + 5);
    if (strncmp(word, "run=", 4) == 0) run(strtol(word + 4, NULL, 10));
    if (strncmp(word, "sleep=", 6) == 0) usleep(1000 * strtol(word + 6, NULL, 10));
    if (strcmp(word, "sync") == 0) wait_for_recorder();
    if (strcmp(word, "exec") == 0) execv("/proc/self/exe", argv + at);
    if (strcmp(word, "die") == 0) _exit(0);
    if (strcmp(word, "join") == 0) return 0;
    if (strcmp(word, "fork") == 0 && fork() != 0) {
      wait(NULL);
      while (at < argc && strcmp(argv[at], "join") != 0) ++at;
    }
  }
  return 0;
}
