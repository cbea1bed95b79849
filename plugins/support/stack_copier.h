/* What the BPF program that copies stacks, its plugin and the recorder agree on. It is private. */
#ifndef PERFHOST_STACK_COPIER_H
#define PERFHOST_STACK_COPIER_H

#include <linux/types.h>

/* The upper half of a word that is neither an address nor a count. */
#define STACK_PIECE_MAGIC 0x9d57ac4bU

/* The raw data of a record that goes just before its sample. The bytes follow. */
struct stack_piece {
  __u32 raw_size; /* The kernel's own field. */
  __u32 magic;
  __u64 address;
  __u16 length;
  __u8 is_first; /* Of its sample. */
  __u8 is_list;  /* It has no memory, but entries: see list_entries.h. */
  __u32 guess;   /* How much is copied of a stack whose end is not known, or else 0. */
};

/* The one entry of the map `limits`, in bytes. */
struct stack_limits {
  __u32 known; /* For a stack whose end is known. */
  __u32 guessed;
  __u32 woken_offset; /* Of the id in the payload of sched_waking. 0 if nobody asks who wakes. */
};

/* 4,000 copies of this size keep a CPU busy for most of each second. */
#define STACK_COPIER_MOST_BYTES (2U << 20)

#ifndef __bpf__
#include <perfhost/plugin.h>

#define STACK_COPIER_1 "perfhost.stack-copier/1"

/* The first copies stacks and the frames of interpreters, and the next three only those frames. The
 * last takes a sample of whoever wakes a thread that the first has met. */
enum {
  STACK_COPIER_STACKS,
  STACK_COPIER_AT_SAMPLES,
  STACK_COPIER_AT_TRACEPOINTS,
  STACK_COPIER_AT_PROBES,
  STACK_COPIER_WAKERS,
  STACK_COPIER_PROGRAMS
};

/* The caller closes these descriptors. */
struct stack_copier_files {
  int programs[STACK_COPIER_PROGRAMS]; /* -1 unless it was wanted. */
  int outputs;                         /* A map of each CPU's bpf-output event. */
  int waker_outputs;
  int limits;
  int plans; /* A map from a list_key to its list_plan. */
};

struct stack_copier {
  uint32_t size;
  /* `wanted` has a bit for each program. */
  perfhost_status (*load)(uint32_t wanted, struct stack_copier_files* files);
};
#endif

#endif
