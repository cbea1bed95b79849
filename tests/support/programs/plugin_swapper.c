// Runs ./first.so and then ./second.so at the same address. While it swaps them, its parent, the
// recorder, is stopped. With "faults" it first overflows the buffers with samples, and with "names"
// with records of its own name.
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

static void fault(void* library, long count) {
  char* pages = mmap(NULL, count << 16, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(pages, count << 16, MADV_NOHUGEPAGE);
  void (*const* touch)(char*, long) = (void (*const*)(char*, long))dlsym(library, "entry");
  (*touch)(pages, count);
  munmap(pages, count << 16);
}

static void signal_recorder(int number, int is_stopped) {
  char path[64];
  snprintf(path, sizeof(path), "/proc/%d/stat", getppid());
  kill(getppid(), number);
  for (char state = is_stopped ? 'R' : 'T'; (state == 'T') != is_stopped;) {
    FILE* status = fopen(path, "r");
    if (status == NULL || fscanf(status, "%*s %*s %c", &state) != 1) exit(1);
    fclose(status);
  }
}

int main(int argc, char** argv) {
  void* library = dlopen("./first.so", RTLD_NOW);
  fault(library, 100);
  signal_recorder(SIGSTOP, 1);
  if (argc > 1 && strcmp(argv[1], "faults") == 0) {
    for (int turn = 0; turn < 30; ++turn) fault(library, 1000);
  } else {
    for (int turn = 0; turn < 20000; ++turn) prctl(PR_SET_NAME, "swapper");
  }
  dlclose(library);
  library = dlopen("./second.so", RTLD_NOW);
  fault(library, 30);
  signal_recorder(SIGCONT, 0);
  if (system("for turn in 1 2 3; do echo ping >control; head -c5 ack >/dev/null; done") != 0)
    return 1;
  fault(library, 200);
  return 0;
}
