/* For the functions that stand in front of the allocator's. */
#ifndef PERFHOST_HEAP_ALLOCATOR_H
#define PERFHOST_HEAP_ALLOCATOR_H

#include "blocks.h"
#include "sampling.h"

#define EXPORTED __attribute__((visibility("default")))
#define SELDOM __attribute__((noinline, cold))
#define SITE(size) site_of(__builtin_return_address(0), size)

/* An allocator may build one function on another, and the block must not count twice. */
extern PER_THREAD bool is_inside;

/* For an allocation that has not passed unsampled. The address is null if it has failed. */
SELDOM void sample(void* address, uint32_t site, size_t size);
/* False if the block was not sampled. This comes before the allocator's own work, after which
 * another thread may get the address. */
bool release(void* address, struct block* block);

/* The allocator is called between these two. The first gives what the second needs. */
static inline bool enter(void) {
  const bool was_inside = is_inside;
  is_inside = true;
  return was_inside;
}

static inline void* leave(bool was_inside, void* address, uint32_t site, size_t size) {
  is_inside = was_inside;
  if (address && !passes_unsampled(site, size)) sample(address, site, size);
  return address;
}

#endif
