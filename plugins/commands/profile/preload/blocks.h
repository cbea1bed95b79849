/* The sampled blocks that are live. It takes no lock, so a fork or a signal may come at any time.
 */
#ifndef PERFHOST_HEAP_BLOCKS_H
#define PERFHOST_HEAP_BLOCKS_H

#include <stdbool.h>
#include <stdint.h>

struct block {
  uint64_t weight;
  uint32_t number; /* In the channel, or 0. */
  uint32_t site;
};

#define FILTER_BITS 17
#define BUCKET_COUNT 4096
#define BUCKET_SIZE 16

struct blocks {
  /* How many addresses have each hash. */
  uint8_t filter[1 << FILTER_BITS];
  uintptr_t addresses[BUCKET_COUNT][BUCKET_SIZE];
  struct block details[BUCKET_COUNT][BUCKET_SIZE];
};

extern struct blocks blocks __attribute__((visibility("hidden")));

/* Neighbours in the heap are neighbours in the filter, which so stays in the cache. */
static inline uint32_t hash_of_address(uintptr_t address) {
  return (uint32_t)(address >> 4 ^ address >> (4 + FILTER_BITS)) % (1 << FILTER_BITS);
}

static inline bool may_be_sampled(const void* address) {
  return __atomic_load_n(&blocks.filter[hash_of_address((uintptr_t)address)], __ATOMIC_RELAXED);
}

/* The blocks that a child inherits are its parent's to account for. */
void keep_blocks_from_children(void);

/* False if there is no room. From then on `take_block` gives a blank one for each address like it.
 */
bool add_block(uintptr_t address, struct block block);
/* False if the address was not sampled. */
bool take_block(uintptr_t address, struct block* block);

#endif
