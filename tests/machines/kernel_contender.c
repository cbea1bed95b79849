// Contends for two of the kernel's locks: one that has a name, and one that has none.
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum { threads = 4, rounds = 6, mapped_bytes = 2 << 20 };

static void* contend(void* barrier) {
  const int members = open("/sys/fs/cgroup/cgroup.procs", O_WRONLY);
  for (int round = 0; round < rounds; ++round) {
    usleep(100000);
    pthread_barrier_wait(barrier);
    // After a pause, a move holds cgroup_mutex while it sleeps through a grace period of RCU.
    if (write(members, "0", 1) != 1) _exit(1);
    pthread_barrier_wait(barrier);
    // This holds the process's mmap_lock.
    munmap(mmap(NULL, mapped_bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0),
           mapped_bytes);
  }
  return NULL;
}

int main(void) {
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, NULL, threads);
  pthread_t all[threads];
  for (int index = 0; index < threads; ++index)
    pthread_create(&all[index], NULL, contend, &barrier);
  for (int index = 0; index < threads; ++index) pthread_join(all[index], NULL);
}
