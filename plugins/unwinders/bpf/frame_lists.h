/* Writes the frames of an interpreter's thread, as records, into the buffer that the sample goes
 * to. */
#pragma once

#include "pieces.h"
#include "support/list_walk.h"

/* The recorder adds each run of an interpreter as it starts. */
struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, 4096);
  __type(key, struct list_key);
  __type(value, struct list_plan);
} plans SEC(".maps");

/* The kernel runs one program at a time on a CPU, but may interrupt that of a probe. */
enum { ORDINARY_WALK, PROBE_WALK };

#define KNOWN_THREADS 64

struct cpu_walk {
  __u64 is_busy;
  __u64 epoch;
  struct {
    __u64 task, state;
  } threads[KNOWN_THREADS];
  struct list_walk walk;
};

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 2);
  __type(key, __u32);
  __type(value, struct cpu_walk);
} walks SEC(".maps");

/* Each CPU has a buffer of its own, and so must tell of each code itself. */
#define SENT_CODES 4000

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, __u64[SENT_CODES]);
} sent_codes SEC(".maps");

LIST_STEP int list_read(struct list_walk* walk, void* into, __u64 size, __u64 address) {
  return bpf_probe_read_user(into, size, (const void*)address) == 0;
}

/* Each is sent again now and then, since a record may have been lost. */
LIST_STEP int list_is_new_code(struct list_walk* walk, __u64 id) {
  __u64* sent = only_entry(&sent_codes);
  if (!sent) return 1;
  sent += list_at_most((id >> 8) % SENT_CODES, SENT_CODES - 1);
  const __u64 dated = id + container_of(walk, struct cpu_walk, walk)->epoch;
  if (*sent == dated) return 0;
  *sent = dated;
  return 1;
}

/* These three say whether more fits in the piece. */
__noinline int step_list(__u32 slot) {
  struct cpu_walk* own = bpf_map_lookup_elem(&walks, &slot);
  if (!own || !list_may_step(&own->walk)) return 0;
  list_step(&own->walk);
  return 1;
}

#define STEPS_A_RUN 68
_Static_assert(STEPS_A_RUN* STEPS_A_RUN > LIST_MOST_THREADS + LIST_FULL_WORDS / 2, "too few steps");

__noinline int run_list(__u32 slot) {
#pragma nounroll
  for (int count = 0; count < STEPS_A_RUN; ++count) {
    if (!step_list(slot)) return 0;
  }
  return 1;
}

__noinline int fill_list_piece(__u32 slot) {
#pragma nounroll
  for (int count = 0; count < STEPS_A_RUN; ++count) {
    if (!run_list(slot)) return 0;
  }
  return 1;
}

/* Says whether the thread is an interpreter's. If so, the walk is taken, and has begun. */
__noinline int begin_list(__u32 slot) {
  struct task_struct* task = (struct task_struct*)bpf_get_current_task();
  const struct mm_struct* memory = BPF_CORE_READ(task, mm);
  const struct list_key key = {BPF_CORE_READ(memory, start_code),
                               BPF_CORE_READ(memory, start_stack)};
  const struct list_plan* plan = bpf_map_lookup_elem(&plans, &key);
  struct cpu_walk* own = bpf_map_lookup_elem(&walks, &slot);
  if (!plan || !own || own->is_busy) return 0;
  own->is_busy = 1;
  own->epoch = bpf_ktime_get_ns() >> 29;
  own->walk.plan = *plan;
  list_begin(&own->walk, thread_pointer_of(task));

  /* Searching takes long where there are many threads. */
  const __u64 id = list_mix(key.start_stack, bpf_get_current_pid_tgid());
  const __u64 index = list_at_most(id % KNOWN_THREADS, KNOWN_THREADS - 1);
  if (own->threads[index].task == id) list_try_thread(&own->walk, own->threads[index].state);
  fill_list_piece(slot);
  own->threads[index].task = id;
  own->threads[index].state = own->walk.thread;
  return 1;
}

#define MOST_LIST_PIECES 128

/* Says whether a piece found the buffer full. It is inlined, since a function that is verified by
 * itself cannot take the context of a tracepoint. */
static __always_inline int copy_list(void* context, __u32 slot, int is_first) {
  if (!begin_list(slot)) return 0;
  const __u32 key = slot;
  struct cpu_walk* own = bpf_map_lookup_elem(&walks, &key);
  if (!own) return 0;
  struct list_walk* walk = &own->walk;
  walk->piece =
      (struct stack_piece){.magic = STACK_PIECE_MAGIC, .is_first = is_first, .is_list = 1};
  long result = 0;
#pragma nounroll
  for (int count = 0; count < MOST_LIST_PIECES && walk->filled != 0 && result == 0; ++count) {
    const __u64 length = list_at_most(8 * walk->filled, sizeof(walk->entries));
    result = write_record(context, &walk->piece, length);
    walk->filled = 0;
    fill_list_piece(slot);
  }
  own->is_busy = 0;
  return result == NO_SPACE;
}
