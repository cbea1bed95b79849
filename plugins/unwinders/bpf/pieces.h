/* Writes ranges of a process's memory, as records, into the buffer that the sample goes to. */
#pragma once

#include "kernel_types.h"
#include "support/stack_copier.h"

#define PAGE 4096
#define MOST_PIECE_BYTES (4 * PAGE)

/* State that is kept here costs the verifier nothing. */
struct copy {
  __u64 next;
  __u64 end;
  __u64 was_dropped; /* A piece found the buffer full. */
  struct stack_piece piece;
  char bytes[MOST_PIECE_BYTES + PAGE];
};

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, struct copy);
} copies SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
  __uint(key_size, sizeof(__u32));
  __uint(value_size, sizeof(__u32));
} outputs SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, struct stack_limits);
} limits SEC(".maps");

static __always_inline void* only_entry(void* map) {
  const __u32 key = 0;
  return bpf_map_lookup_elem(map, &key);
}

/* Or clang checks one copy of a number and uses another, which the verifier knows nothing of. */
static __always_inline __u64 opaque(__u64 number) {
  asm volatile("" : "+r"(number));
  return number;
}

#define NO_SPACE (-28)

/* Its bytes follow the piece. */
static __always_inline long write_record(void* context, struct stack_piece* piece, __u64 length) {
  piece->length = length;
  const long result = bpf_perf_event_output(context, &outputs, BPF_F_CURRENT_CPU, &piece->magic,
                                            sizeof(*piece) - sizeof(piece->raw_size) + length);
  piece->length = 0;
  piece->is_first = 0;
  return result;
}

static __always_inline void write_piece(struct bpf_perf_event_data* sample, struct copy* copy) {
  const __u64 length = opaque(copy->piece.length);
  if (length == 0 || length > sizeof(copy->bytes)) return;
  copy->was_dropped = write_record(sample, &copy->piece, length) == NO_SPACE;
}

/* The functions that are not static are verified once each, however often they are called. This
 * one and the next say whether there is more to do. A page that was never touched cannot be read,
 * and a large frame has many such. */
__noinline int copy_page(struct bpf_perf_event_data* sample) {
  struct copy* copy = only_entry(&copies);
  if (!copy) return 0;
  const __u64 address = copy->next;
  const __u64 filled = opaque(copy->piece.length);
  __u64 size = PAGE - address % PAGE;
  if (size > copy->end - address) size = copy->end - address;
  size = opaque(size);
  if (filled > MOST_PIECE_BYTES || size > PAGE) return 0;

  const long failure = bpf_probe_read_user(copy->bytes + filled, size, (const void*)address);
  copy->piece.address = address - filled;
  copy->piece.length += failure ? 0 : size;
  copy->next = address + size;
  if (failure || copy->next == copy->end || copy->piece.length >= MOST_PIECE_BYTES)
    write_piece(sample, copy);
  return copy->next != copy->end && !copy->was_dropped;
}

#define PAGES_A_RUN 24
_Static_assert((PAGES_A_RUN * PAGES_A_RUN - 1) * PAGE >= STACK_COPIER_MOST_BYTES, "too few pages");

__noinline int copy_pages(struct bpf_perf_event_data* sample) {
#pragma nounroll
  for (int count = 0; count < PAGES_A_RUN; ++count) {
    if (!copy_page(sample)) return 0;
  }
  return 1;
}

__noinline int copy_range(struct bpf_perf_event_data* sample, __u64 start, __u64 end) {
  struct copy* copy = only_entry(&copies);
  if (!copy || copy->was_dropped || start >= end) return 0;
  copy->next = start;
  copy->end = end;
#pragma nounroll
  for (int count = 0; count < PAGES_A_RUN; ++count) {
    if (!copy_pages(sample)) break;
  }
  return 0;
}
