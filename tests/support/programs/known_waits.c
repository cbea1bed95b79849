/* Waits in known ways, and prints how many milliseconds each took. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { delay = 120000 };

static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t right = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t turn;
static int pipe_ends[2];
static int sockets[2];

static double milliseconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void check(int is_fine) {
  if (!is_fine) abort();
}

static void* spinner(void* name) {
  prctl(PR_SET_NAME, name);
  const double start = milliseconds(CLOCK_MONOTONIC);
  while (milliseconds(CLOCK_THREAD_CPUTIME_ID) < 150) {
    for (volatile int count = 0; count < 100000; ++count) {
    }
  }
  printf("%s %f\n", (const char*)name, milliseconds(CLOCK_MONOTONIC) - start);
  return NULL;
}

static void spinners(void) {
  static char names[4][8] = {"first", "second", "third", "fourth"};
  pthread_t threads[4];
  for (int index = 0; index < 4; ++index)
    pthread_create(&threads[index], NULL, spinner, names[index]);
  for (int index = 0; index < 4; ++index) pthread_join(threads[index], NULL);
}

static void wait_for_mutex(void) { pthread_mutex_lock(&left); }
static void wait_for_time(void) { usleep(delay); }

static void wait_for_pipe(void) {
  char byte = 0;
  check(read(pipe_ends[0], &byte, 1) == 1);
}

static void wait_for_socket(void) {
  char byte = 0;
  check(recv(sockets[0], &byte, 1, 0) == 1);
}

static void wait_in_poll(void) {
  struct pollfd watched = {sockets[0], POLLIN, 0};
  poll(&watched, 1, -1);
}

static void wait_for_child(void) { wait(NULL); }

static void release_mutex(void) { pthread_mutex_unlock(&left); }
static void fill_pipe(void) { check(write(pipe_ends[1], "!", 1) == 1); }
static void fill_socket(void) { check(send(sockets[1], "!", 1, 0) == 1); }

static void* helper_thread(void* unused) {
  void (*const steps[])(void) = {release_mutex, fill_pipe, fill_socket, fill_socket};
  prctl(PR_SET_NAME, "helper");
  pthread_mutex_lock(&left);
  for (int index = 0; index < 4; ++index) {
    pthread_barrier_wait(&turn);
    usleep(delay);
    steps[index]();
  }
  return unused;
}

static void measure(const char* name, void (*function)(void), int has_helper) {
  if (has_helper) pthread_barrier_wait(&turn);
  const double start = milliseconds(CLOCK_MONOTONIC);
  function();
  printf("%s %f\n", name, milliseconds(CLOCK_MONOTONIC) - start);
}

static void reasons(void) {
  pthread_t helper = 0;
  check(pipe(pipe_ends) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
  pthread_barrier_init(&turn, NULL, 2);
  pthread_create(&helper, NULL, helper_thread, NULL);
  measure("wait_for_mutex", wait_for_mutex, 1);
  measure("wait_for_pipe", wait_for_pipe, 1);
  measure("wait_for_socket", wait_for_socket, 1);
  measure("wait_in_poll", wait_in_poll, 1);
  measure("wait_for_time", wait_for_time, 0);
  if (fork() == 0) {
    prctl(PR_SET_NAME, "child");
    usleep(delay);
    _exit(0);
  }
  measure("wait_for_child", wait_for_child, 0);
}

static void wait_for_disk(int file) { fsync(file); }
static char wait_for_page(const volatile char* page) { return *page; }

/* A fast disk may be done before the thread has blocked, so it is asked again and again. */
static void disk(void) {
  static char bytes[1 << 20];
  const int file = open("scratch", O_RDWR | O_CREAT, 0600);
  for (int round = 0; round < 20; ++round) {
    check(pwrite(file, bytes, sizeof(bytes), 0) == sizeof(bytes));
    wait_for_disk(file);
    posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    char* pages = mmap(NULL, sizeof(bytes), PROT_READ, MAP_SHARED, file, 0);
    wait_for_page(pages);
    munmap(pages, sizeof(bytes));
  }
}

static void take_left_first(void) {
  pthread_mutex_lock(&left);
  pthread_barrier_wait(&turn);
  pthread_mutex_lock(&right);
}

static void take_right_first(void) {
  pthread_mutex_lock(&right);
  pthread_barrier_wait(&turn);
  pthread_mutex_lock(&left);
}

static void* left_thread(void* unused) {
  take_left_first();
  return unused;
}

static void* right_thread(void* unused) {
  take_right_first();
  return unused;
}

static void deadlock(void) {
  pthread_t threads[2];
  pthread_barrier_init(&turn, NULL, 2);
  pthread_create(&threads[0], NULL, left_thread, NULL);
  pthread_create(&threads[1], NULL, right_thread, NULL);
  pthread_join(threads[0], NULL);
}

int main(int count, char** words) {
  const char* mode = count > 1 ? words[1] : "";
  if (strcmp(mode, "spinners") == 0) spinners();
  if (strcmp(mode, "reasons") == 0) reasons();
  if (strcmp(mode, "disk") == 0) disk();
  if (strcmp(mode, "deadlock") == 0) deadlock();
  return 0;
}
