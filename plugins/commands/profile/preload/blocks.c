#include "blocks.h"

#include <sys/mman.h>

#define OVERFLOWED 0x80 /* In the filter. */

/* Whole pages, of any size that they may have. */
struct blocks blocks __attribute__((aligned(65536)));
_Static_assert(sizeof(blocks) % 65536 == 0, "it must share no page");

void keep_blocks_from_children(void) { madvise(&blocks, sizeof(blocks), MADV_WIPEONFORK); }

static uint32_t bucket_of(uint32_t hash) { return (hash * 0x9e3779b1U >> 16) % BUCKET_COUNT; }

bool add_block(uintptr_t address, struct block block) {
  const uint32_t hash = hash_of_address(address), bucket = bucket_of(hash);
  for (int index = 0; index < BUCKET_SIZE; ++index) {
    uintptr_t vacant = 0;
    if (!__atomic_compare_exchange_n(&blocks.addresses[bucket][index], &vacant, address, false,
                                     __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
      continue;
    blocks.details[bucket][index] = block;
    __atomic_add_fetch(&blocks.filter[hash], 1, __ATOMIC_RELAXED);
    return true;
  }
  __atomic_or_fetch(&blocks.filter[hash], OVERFLOWED, __ATOMIC_RELAXED);
  return false;
}

bool take_block(uintptr_t address, struct block* block) {
  const uint32_t hash = hash_of_address(address), bucket = bucket_of(hash);
  for (int index = 0; index < BUCKET_SIZE; ++index) {
    if (__atomic_load_n(&blocks.addresses[bucket][index], __ATOMIC_RELAXED) != address) continue;
    *block = blocks.details[bucket][index];
    __atomic_sub_fetch(&blocks.filter[hash], 1, __ATOMIC_RELAXED);
    __atomic_store_n(&blocks.addresses[bucket][index], 0, __ATOMIC_RELEASE);
    return true;
  }
  *block = (struct block){0};
  return (__atomic_load_n(&blocks.filter[hash], __ATOMIC_RELAXED) & OVERFLOWED) != 0;
}
