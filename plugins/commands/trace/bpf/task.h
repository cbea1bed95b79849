/* What is read of the current thread. libbpf finds each field's place in the kernel's BTF. */
#pragma once

#include <linux/bpf.h>
/* After the types that they use. */
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct pt_regs {
  unsigned long di, si, dx, r10, r8, r9, bx, cx, bp;
};

struct ns_common {
  unsigned int inum;
};

struct pid_namespace {
  struct ns_common ns;
};

struct upid {
  int nr;
  struct pid_namespace* ns;
};

struct pid {
  unsigned int level;
  struct upid numbers[1];
};

struct thread_info {
  __u32 status;
};

struct task_struct {
  struct thread_info thread_info;
  struct pid* thread_pid;
  struct perf_event_context* perf_event_ctxp;
};

struct task_struct___before_6_2 {
  struct perf_event_context* perf_event_ctxp[2]; /* The second is for tracepoints. */
};

struct linux_binprm {
  const char* filename;
};
#pragma clang attribute pop

static __always_inline int has_perf_events(struct task_struct* task) {
  struct task_struct___before_6_2* older = (void*)task;
  if (bpf_core_field_exists(task->perf_event_ctxp))
    return BPF_CORE_READ(task, perf_event_ctxp) != 0;
  return BPF_CORE_READ(older, perf_event_ctxp[1]) != 0;
}

/* 0 if that namespace does not see it. */
static __always_inline __u32 tid_in(struct task_struct* task, __u32 pid_namespace) {
  struct pid* pid = BPF_CORE_READ(task, thread_pid);
  __u64 deepest = BPF_CORE_READ(pid, level);
  const char* numbers = (const char*)pid + bpf_core_field_offset(pid->numbers);
#pragma unroll
  for (unsigned level = 0; level < 8; ++level) {
    barrier_var(deepest); /* Or clang makes one bound of the two, which older verifiers reject. */
    if (level > deepest) break;
    const struct upid* number = (const void*)(numbers + level * bpf_core_type_size(struct upid));
    if (BPF_CORE_READ(number, ns, ns.inum) == pid_namespace) return BPF_CORE_READ(number, nr);
  }
  return 0;
}

#if defined(TARGET_x86_64)
static __always_inline int is_in_compat_call(struct task_struct* task) {
  const __u32 ts_compat = 2;
  return (BPF_CORE_READ(task, thread_info.status) & ts_compat) != 0;
}

static __always_inline void read_arguments(struct pt_regs* from, int is_compat, __u64* into) {
  into[0] = is_compat ? (__u32)BPF_CORE_READ(from, bx) : BPF_CORE_READ(from, di);
  into[1] = is_compat ? (__u32)BPF_CORE_READ(from, cx) : BPF_CORE_READ(from, si);
  into[2] = is_compat ? (__u32)BPF_CORE_READ(from, dx) : BPF_CORE_READ(from, dx);
  into[3] = is_compat ? (__u32)BPF_CORE_READ(from, si) : BPF_CORE_READ(from, r10);
  into[4] = is_compat ? (__u32)BPF_CORE_READ(from, di) : BPF_CORE_READ(from, r8);
  into[5] = is_compat ? (__u32)BPF_CORE_READ(from, bp) : BPF_CORE_READ(from, r9);
}
#else
/* Such calls are shown by number, so a copy that is made for one is never used. */
static __always_inline int is_in_compat_call(struct task_struct* task) { return 0; }

static __always_inline void read_arguments(struct pt_regs* from, int is_compat, __u64* into) {
  bpf_probe_read_kernel(into, 6 * sizeof(*into), from);
}
#endif
