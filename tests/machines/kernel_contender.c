// Contends for two of the kernel's locks: one that has a name, and one that has none.
#include <pthread.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

enum { threads = 4, milliseconds = 500 };

static long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

// uts_sem, and the process's mmap_lock.
static void* contend(void* end) {
  struct utsname names;
  while (now() < *(const long*)end) {
    for (int round = 0; round < 50; ++round) {
      uname(&names);
      if (setdomainname("(none)", 6) != 0) return NULL;
    }
    munmap(mmap(NULL, 1 << 18, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0),
           1 << 18);
  }
  return NULL;
}

int main(void) {
  long end = now() + milliseconds * 1000000L;
  pthread_t all[threads];
  for (int index = 0; index < threads; ++index) pthread_create(&all[index], NULL, contend, &end);
  for (int index = 0; index < threads; ++index) pthread_join(all[index], NULL);
}
