/* The few fields that are read of the kernel's own types. libbpf finds their places in the running
 * kernel's BTF, so no kernel headers are needed. */
#pragma once

#include <linux/bpf.h>
/* After the types that they use. */
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#if defined(TARGET_x86_64)
struct registers {
  __u64 r15, go_register, others[15], cs, flags, sp, ss;
};
#else
struct registers {
  __u64 others[28], go_register, fp, lr, sp, pc, state;
};
#endif

/* The verifier knows a program's context by this name, and wants each load from it kept apart. */
struct bpf_perf_event_data {
  volatile struct registers regs;
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct pt_regs {
  unsigned long sp;
};

struct mm_struct {
  unsigned long start_code, start_stack;
};

struct thread_struct {
  unsigned long fsbase;
  struct {
    unsigned long tp_value;
  } uw;
};

struct task_struct {
  void* stack;
  struct mm_struct* mm;
  int pid, tgid;
  unsigned long sas_ss_sp, sas_ss_size;
  struct thread_struct thread;
};
#pragma clang attribute pop

/* 0 if it cannot be read. */
static __always_inline __u64 user_word(__u64 address) {
  __u64 word;
  bpf_probe_read_user(&word, sizeof(word), (const void*)address);
  return word;
}

#if defined(TARGET_x86_64)
/* Where a signal's frame has the interrupted stack pointer, from its `uc_stack`. */
#define SIGNAL_STACK_TO_SP 144
#define GO_THREAD_SLOT (-8)

static __always_inline int is_of_user(__u64 cs) { return cs == 0x33 || cs == 0x23; }
#define IS_OF_USER(registers) is_of_user((registers).cs & 0xffff)

static __always_inline __u64 thread_pointer_of(struct task_struct* task) {
  return BPF_CORE_READ(task, thread.fsbase);
}

/* The ABI has it point at itself. Go's own threads use it otherwise. */
static __always_inline int is_of_thread_library(__u64 thread_pointer) {
  return thread_pointer != 0 && user_word(thread_pointer) == thread_pointer;
}
#else
#define SIGNAL_STACK_TO_SP 416
#define GO_THREAD_SLOT 16

#define IS_OF_USER(registers) (((registers).state & 0xf) == 0 && (registers).pc - 1 < 1ULL << 52)

static __always_inline __u64 thread_pointer_of(struct task_struct* task) {
  return BPF_CORE_READ(task, thread.uw.tp_value);
}

static __always_inline int is_of_thread_library(__u64 thread_pointer) {
  return thread_pointer != 0;
}
#endif

/* Of a thread that is in the kernel. They lie at the top of its kernel stack. */
static __always_inline int read_user_registers(struct task_struct* task, struct registers* into) {
  if (bpf_core_enum_value_exists(enum bpf_func_id, BPF_FUNC_task_pt_regs)) { /* From Linux 5.15. */
    const long address = bpf_task_pt_regs(bpf_get_current_task_btf());
    return bpf_probe_read_kernel(into, sizeof(*into), (const void*)address) == 0;
  }
  const char* bottom = BPF_CORE_READ(task, stack);
  for (int size = 16 << 10; size <= 64 << 10; size *= 2) {
    const char* address = bottom + size - bpf_core_type_size(struct pt_regs);
    if (bpf_probe_read_kernel(into, sizeof(*into), address) == 0 && IS_OF_USER(*into)) return 1;
  }
  return 0;
}
