// Does what its words say, in turn. `early N` and `late N` cause exactly N page faults in functions
// of those names, and `ticks MS` causes some for so long.
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static char* fresh_pages(long count, int flags) {
  const size_t size = (size_t)(count + 1) * (size_t)getpagesize();
  char* pages =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  madvise(pages, size, MADV_NOHUGEPAGE);
  return pages;
}

#define FAULTING(name)                                                                      \
  __attribute__((noinline)) static void name(volatile char* pages, long count, long page) { \
    for (long index = 0; index < count; ++index) pages[index * page] = #name[0];            \
  }
FAULTING(early)
FAULTING(late)
FAULTING(tick)

__attribute__((noinline)) static void cause(void (*volatile faults)(volatile char*, long, long),
                                            long count) {
  char* pages = fresh_pages(count, 0);
  faults(pages, count, getpagesize());
  munmap(pages, (size_t)(count + 1) * (size_t)getpagesize());
}

__attribute__((noinline)) void went_wrong(void) { __asm__ volatile("nop" ::: "memory"); }

static void await_line(void) {
  if (write(STDOUT_FILENO, "\n", 1) != 1) exit(1);
  for (char letter = 0; letter != '\n' && read(STDIN_FILENO, &letter, 1) == 1;) {
  }
}

static void tick_for(long milliseconds) {
  for (; milliseconds > 0; milliseconds -= 10) {
    cause(tick, 20);
    usleep(10000);
  }
}

static void run_children(long count) {
  for (; count > 0; --count) {
    if (fork() == 0) _exit(0);
    // Many at once, since on a busy machine each waits long for a CPU.
    while (count % 100 == 1 && wait(NULL) > 0) {
    }
  }
}

static volatile sig_atomic_t is_told;
static void note_signal(int number) { is_told = number; }

// Forks slowly and without a pause, until SIGUSR1. Then it prints how many children it has, and
// returns in each of them.
static void breed(long most) {
  int gate[2];
  if (pipe(gate) != 0) exit(1);
  signal(SIGUSR1, note_signal);
  for (int part = 0; part < 500; ++part) mprotect(fresh_pages(3, MAP_POPULATE), 1, PROT_READ);
  if (write(STDOUT_FILENO, "\n", 1) != 1) exit(1);
  long count = 0;
  for (; count < most && !is_told; ++count) {
    if (fork() != 0) continue;
    close(gate[1]);
    if (read(gate[0], &count, 1) != 0) exit(1);
    return;
  }
  while (!is_told) usleep(1000);
  close(gate[1]);
  while (wait(NULL) > 0) {
  }
  printf("%ld\n", count);
  exit(0);
}

static void* perform(void* list) {
  for (char** words = (char**)list; *words != NULL; ++words) {
    const char* word = *words;
    if (strcmp(word, "wait") == 0) {
      await_line();
    } else if (strcmp(word, "wrong") == 0) {
      went_wrong();
    } else if (strcmp(word, "thread") == 0) {  // A new thread does the rest.
      pthread_t thread;
      pthread_create(&thread, NULL, perform, (void*)(words + 1));
      pthread_join(thread, NULL);
      break;
    } else if (strcmp(word, "child") == 0) {  // Likewise a child.
      if (fork() != 0) exit(wait(NULL) < 0);
    } else if (strcmp(word, "orphan") == 0) {  // Likewise, and its parent ends.
      if (fork() != 0) exit(0);
    } else if (strcmp(word, "name") == 0) {
      pthread_setname_np(pthread_self(), *++words);
    } else {
      const long count = strtol(*++words, NULL, 10);
      if (strcmp(word, "early") == 0) cause(early, count);
      if (strcmp(word, "late") == 0) cause(late, count);
      if (strcmp(word, "ticks") == 0) tick_for(count);
      if (strcmp(word, "children") == 0) run_children(count);
      if (strcmp(word, "breed") == 0) breed(count);
    }
  }
  return NULL;
}

int main(int count, char** words) { return count > 1 && perform((void*)(words + 1)) != NULL; }
