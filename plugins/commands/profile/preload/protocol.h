/* How the preloaded library tells the recorder of the blocks that it samples. */
#ifndef PERFHOST_HEAP_PROTOCOL_H
#define PERFHOST_HEAP_PROTOCOL_H

#include <stdint.h>

/* The library writes to this address, on which the recorder has a hardware watchpoint: any user
 * may sample that. It is below where programs are linked, and no sanitizer keeps it. */
#define HEAP_BELL_ADDRESS 0x100000

/* The sample's registers then hold a message's four words, in the order of their numbers. */
#if defined(__x86_64__)
#define HEAP_BELL_REGISTERS 0x3c /* cx, dx, si and di. */
#else
#define HEAP_BELL_REGISTERS 0xf /* x0 to x3. */
#endif

enum heap_message_kind {
  HEAP_STARTED,         /* The program's calls come to the library. */
  HEAP_STARTED_BUT_NEW, /* But its allocator has an operator new that does not call malloc. */
  HEAP_ALLOCATED,
  HEAP_FREED, /* Only of a block that has no place in the channel. */
  HEAP_KEPT   /* The block that this thread freed last is still there: a realloc has failed. */
};

#define HEAP_KIND_BITS 8

struct heap_message {
  uint64_t kind_and_number; /* The number is the block's place in the channel, or 0. */
  uint64_t address;
  uint64_t size;
  uint64_t weight; /* The bytes that the block stands for. */
};

/* The path of a file that holds a heap_channel. The library can do without it. */
#define HEAP_CHANNEL_VARIABLE "PERFHOST_HEAP_CHANNEL"
/* If it is set, the mean bytes between samples do not adapt. */
#define HEAP_INTERVAL_VARIABLE "PERFHOST_HEAP_INTERVAL"

#define HEAP_CHANNEL_MAGIC 0x3170616568687270
#define HEAP_CHANNEL_LANES 256
#define HEAP_CHANNEL_BLOCKS (1 << 22)

/* Memory that the recorder shares with all processes. Each word is read and written atomically. */
struct heap_channel {
  uint64_t magic;
  uint64_t room;       /* The bytes that may wait in a CPU's buffer. 0 sets no limit. */
  uint64_t copy_bytes; /* Of a sample's stack. 0 if only what is in use is copied. */
  uint64_t last_number;
  /* Bytes of samples, by CPU. */
  uint64_t written[HEAP_CHANNEL_LANES];
  uint64_t drained[HEAP_CHANNEL_LANES];
  /* By CLOCK_MONOTONIC, or 0. A free needs no stack, and this is far cheaper than the bell. */
  uint64_t freed_at[HEAP_CHANNEL_BLOCKS];
};

#endif
