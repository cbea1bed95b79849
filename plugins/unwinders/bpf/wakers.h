/* Samples whoever wakes a recorded thread. That may be any process or an interrupt, and a counter
 * of the tracepoint would see either only the target's own calls, or all of the machine's. */
#pragma once

#include "frame_lists.h"

struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, 16384);
  __type(key, __u32);
  __type(value, __u32);
} recorded_threads SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
  __uint(key_size, sizeof(__u32));
  __uint(value_size, sizeof(__u32));
} waker_outputs SEC(".maps");

static __always_inline __u32 woken_offset(void) {
  const struct stack_limits* limit = only_entry(&limits);
  return limit ? limit->woken_offset : 0;
}

/* A thread is sampled as it blocks, and so before it can be woken. */
static __always_inline void note_recorded_thread(void) {
  const __u32 tid = bpf_get_current_pid_tgid();
  if (woken_offset() != 0 && !bpf_map_lookup_elem(&recorded_threads, &tid))
    bpf_map_update_elem(&recorded_threads, &tid, &tid, BPF_ANY);
}

/* The sample's raw data is the id of the thread that is woken. */
SEC("tracepoint")
int sample_waker(void* context) {
  /* The verifier allows no arithmetic on the context, so it is made a plain number. */
  const void* pointer = context;
  __u64 payload = 0;
  bpf_probe_read_kernel(&payload, sizeof(payload), &pointer);
  __u32 woken = 0;
  bpf_probe_read_kernel(&woken, sizeof(woken), (const void*)(payload + woken_offset()));
  if (woken == 0 || !bpf_map_lookup_elem(&recorded_threads, &woken)) return 1;
  copy_list(context, ORDINARY_WALK, 1);
  bpf_perf_event_output(context, &waker_outputs, BPF_F_CURRENT_CPU, &woken, sizeof(woken));
  return 1;
}
