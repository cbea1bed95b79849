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
  __u16 is_first; /* Of its sample. */
  __u32 guess;    /* How much is copied of a stack whose end is not known, or else 0. */
};

/* The one entry of the map `limits`, in bytes. */
struct stack_limits {
  __u32 known; /* For a stack whose end is known. */
  __u32 guessed;
};

/* 4,000 copies of this size keep a CPU busy for most of each second. */
#define STACK_COPIER_MOST_BYTES (2U << 20)

#ifndef __bpf__
#include <perfhost/plugin.h>

#define STACK_COPIER_1 "perfhost.stack-copier/1"

/* The caller closes these descriptors. */
struct stack_copier_files {
  int program;
  int outputs; /* A map of each CPU's bpf-output event. */
  int limits;
};

struct stack_copier {
  uint32_t size;
  perfhost_status (*load)(struct stack_copier_files* files);
};
#endif

#endif
