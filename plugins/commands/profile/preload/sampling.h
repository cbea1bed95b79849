/* Chooses allocations by a Poisson process over their bytes.
 *
 * Each site, which is a caller and a class of size, has its own process in each thread. Its mean
 * interval grows with the heap and with the turnover, which bounds the cost, but only as far as the
 * site has a part in those: so a slow leak is sampled finely beside a hot loop. An interval depends
 * only on the past, and a sample is weighed by the one that it was drawn with, so nothing is
 * biased. */
#ifndef PERFHOST_HEAP_SAMPLING_H
#define PERFHOST_HEAP_SAMPLING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define SITE_COUNT 256
/* The other models may allocate. */
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

/* Until each site's next sample. 0 where no interval has been drawn. */
extern PER_THREAD uint64_t bytes_left[SITE_COUNT];

/* The top bits of a float make four classes for each power of two. */
static inline uint32_t site_of(const void* caller, size_t size) {
  const float rough = (float)(int64_t)size;
  uint32_t bits;
  memcpy(&bits, &rough, sizeof(bits));
  return ((uint32_t)(uintptr_t)caller + (bits >> 21)) % SITE_COUNT;
}

/* If not, `weigh` must be asked. */
static inline bool passes_unsampled(uint32_t site, size_t size) {
  if (__builtin_expect(size >= bytes_left[site], 0)) return false;
  bytes_left[site] -= size;
  return true;
}

/* 0 lets the intervals adapt. */
void start_sampling(uint64_t fixed_interval);
void restart_sampling_in_child(void);

/* The bytes that the allocation stands for, or 0 if it is not sampled after all. */
uint64_t weigh(uint32_t site, size_t size);

/* What the intervals adapt to. */
void count_live(uint32_t site, uint64_t weight);
void count_freed(uint32_t site, uint64_t weight);

#endif
