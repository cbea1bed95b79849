// Makes the same system calls on every run, in the current folder: `system-calls STEP...`.
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static volatile long sink;

__attribute__((noinline)) void use_files(void) {
  char bytes[16];
  sink = mkdirat(AT_FDCWD, "box", 0750);
  const int box = open("box", O_RDONLY | O_DIRECTORY);
  const int note = openat(box, "note", O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0640);
  sink = write(note, "hello", 5);
  sink = lseek(note, -2, SEEK_END);
  const int copy = fcntl(note, F_DUPFD_CLOEXEC, 20);
  sink = close(note);
  sink = read(copy, bytes, sizeof(bytes));
  sink = ioctl(copy, FIONREAD, bytes);
  sink = munmap(mmap(NULL, 5, PROT_READ | PROT_WRITE, MAP_SHARED, copy, 0), 5);
  sink = read(note, bytes, 1);
  sink = renameat2(box, "note", box, "a \"b\"", RENAME_NOREPLACE);
  sink = open("box/missing", O_WRONLY | O_APPEND);
  sink = unlinkat(AT_FDCWD, "box", AT_REMOVEDIR);
  sink = unlinkat(box, "a \"b\"", 0);
  sink = unlinkat(AT_FDCWD, "box", AT_REMOVEDIR);
  sink = close(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0));
}

static void ignore(int number) { sink = number; }

static void* ask_parent(void* unused) {
  for (int count = 0; count < 100; ++count) sink = syscall(SYS_getppid);
  return unused;
}

static void use_threads(void) {
  pthread_t threads[3];
  for (int index = 0; index < 3; ++index) pthread_create(&threads[index], NULL, ask_parent, NULL);
  for (int index = 0; index < 3; ++index) pthread_join(threads[index], NULL);
}

int main(int count, char** steps) {
  for (int index = 1; index < count; ++index) {
    const char* step = steps[index];
    if (strcmp(step, "files") == 0) use_files();
    if (strcmp(step, "threads") == 0) use_threads();
    if (strcmp(step, "nap") == 0) nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
    if (strcmp(step, "unknown") == 0) sink = syscall(999, 1L, 2L, 3L, 4L, 5L, 6L);
    if (strcmp(step, "signal") == 0 && signal(SIGUSR1, ignore) != SIG_ERR) raise(SIGUSR1);
  }
  return 0;
}
