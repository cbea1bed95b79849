/* Runs in the kernel before each sample is written, and copies the part of the stack that is in
 * use, and an interpreter's frames. Unwinding is left to user space. */
#include "frame_lists.h"
#include "goroutines.h"
#include "pieces.h"
#include "wakers.h"

/* The kernel lets only such a program read a process's memory. */
char declared_license[] SEC("license") = "GPL";

/* A Go function on arm64 keeps its caller's frame pointer just below its own frame. */
#define BELOW_GO_FRAME 8

/* Copies from the stack pointer to `end`, if that is near enough to be the end of this stack. */
__noinline int copy_stack(struct bpf_perf_event_data* sample, __u64 sp, __u64 end) {
  struct copy* copy = only_entry(&copies);
  const struct stack_limits* limit = only_entry(&limits);
  if (!copy || !limit) return 0;
  const int is_known = end - sp <= limit->known;
  copy->piece.guess = is_known ? 0 : limit->guessed;
  return copy_range(sample, sp, is_known ? end : sp + limit->guessed);
}

/* The kernel has left it in the signal's frame, at the top of the handler's stack. That frame's
 * size depends on the CPU, but it also holds the bounds of the stack. */
__noinline __u64 interrupted_stack_pointer(__u64 bottom, __u64 size) {
  __u64 place = (bottom + size - 512) & ~15ULL;
#pragma nounroll
  for (int count = 0; count < 768; ++count, place -= 16) {
    if (user_word(place) == bottom && user_word(place + 16) == size)
      return user_word(place + SIGNAL_STACK_TO_SP);
  }
  return 0;
}

/* The stack that is not running starts where it was left. The unwinder finds that in the structs.
 */
__noinline int copy_go_stacks(struct bpf_perf_event_data* sample, __u64 sp, __u64 m, __u64 c_end) {
  const __u64 g0 = user_word(m + GO_M_G0);
  const __u64 g = goroutine_of(m);
  /* Go only estimates where the stack of a thread ends that C has started. */
  const __u64 estimate = user_word(g0 + GO_G_HIGH);
  const __u64 system_end = c_end - estimate < STACK_COPIER_MOST_BYTES / 2 ? c_end : estimate;
  const __u64 end = g != 0 ? user_word(g + GO_G_HIGH) : 0;
  if (g != 0 && sp >= user_word(g + GO_G_LOW) && sp < end) {
    copy_stack(sample, sp - BELOW_GO_FRAME, end);
    /* This is more than the thread's start only while C calls back into Go. */
    const __u64 system_sp = user_word(g0 + GO_G_SAVED_SP);
    if (estimate - system_sp <= 160) return 0;
    copy_stack(sample, system_sp, system_end);
    return copy_stack(sample, g, g + GO_G_END);
  }

  copy_stack(sample, sp - BELOW_GO_FRAME, system_end);
  copy_stack(sample, m, m + GO_M_END);
  copy_stack(sample, g0, g0 + GO_G_END);
  if (g == 0) return 0;
  copy_stack(sample, g, g + GO_G_END);
  /* A call to the vDSO leaves the stack without saying where. */
  const __u64 low = user_word(g + GO_G_LOW);
  const __u64 saved_sp = user_word(g + GO_G_SAVED_SP);
  const int is_small = end - low <= 32 << 10;
  return copy_stack(sample, is_small || saved_sp < low ? low : saved_sp - BELOW_GO_FRAME, end);
}

/* Where the program's arguments start, or a thread library's own data. 0 if that is not known. */
static __always_inline __u64 end_of_stack(struct task_struct* task, __u64 thread_pointer) {
  if (BPF_CORE_READ(task, pid) == BPF_CORE_READ(task, tgid))
    return BPF_CORE_READ(task, mm, start_stack) + 8;
  return is_of_thread_library(thread_pointer) ? thread_pointer : 0;
}

/* The sample is written only on a 1. One whose pieces did not fit has been counted as lost. */
SEC("perf_event")
int copy_stacks(struct bpf_perf_event_data* sample) {
  struct task_struct* task = (struct task_struct*)bpf_get_current_task();
  struct copy* copy = only_entry(&copies);
  if (!copy || !BPF_CORE_READ(task, mm)) return 1;
  note_recorded_thread();
  __u64 sp = sample->regs.sp;
  __u64 g = sample->regs.go_register;
  if (!IS_OF_USER(sample->regs)) {
    struct registers* registers = (struct registers*)copy->bytes;
    if (!read_user_registers(task, registers)) return 1;
    sp = registers->sp;
    g = registers->go_register;
  }
  copy->was_dropped = 0;
  copy->piece = (struct stack_piece){.magic = STACK_PIECE_MAGIC, .is_first = 1};

  const __u64 signal_stack = BPF_CORE_READ(task, sas_ss_sp);
  const __u64 signal_stack_size = BPF_CORE_READ(task, sas_ss_size);
  if (sp - signal_stack < signal_stack_size) {
    copy_stack(sample, sp, signal_stack + signal_stack_size);
    sp = interrupted_stack_pointer(signal_stack, signal_stack_size);
  }
  if (sp == 0) return !copy->was_dropped;

  /* C code uses Go's register for other things. */
  __u64 m = go_thread_of(g);
  const __u64 thread_pointer = thread_pointer_of(task);
  if (m == 0 && thread_pointer != 0) m = go_thread_of(user_word(thread_pointer + GO_THREAD_SLOT));
  const __u64 end = end_of_stack(task, thread_pointer);
  if (m != 0) {
    copy_go_stacks(sample, sp, m, end);
  } else {
    copy_stack(sample, sp, end);
  }
  return !copy->was_dropped && !copy_list(sample, ORDINARY_WALK, copy->piece.is_first);
}

SEC("perf_event")
int list_at_sample(void* context) { return !copy_list(context, ORDINARY_WALK, 1); }

/* These two run for every process, and a 0 would drop the event for all who listen. */
SEC("tracepoint")
int list_at_tracepoint(void* context) {
  copy_list(context, ORDINARY_WALK, 1);
  return 1;
}

SEC("kprobe")
int list_at_probe(void* context) {
  copy_list(context, PROBE_WALK, 1);
  return 1;
}
