/* Copies the paths that system calls are given, as each call starts. A path whose page is not yet
 * resident cannot be read then, and is copied when the kernel has read it. */
#include "interface.h"
#include "task.h"

/* The kernel lets only such a program read a process's memory. */
char declared_license[] SEC("license") = "GPL";

struct unread_paths {
  __u64 time;
  __u64 addresses[6]; /* By argument. 0 for one that is no path, or has been copied. */
  __u64 tid;
};

struct whole_copy {
  struct path_copy head;
  char path[PATH_COPIER_MOST_BYTES + 8];
};

/* One program may preempt another, so each has its own room. */
enum room { AT_ENTRY, AT_EXIT, AT_EXEC, ROOMS };

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, struct path_copier_settings);
} settings SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, ROOMS);
  __type(key, __u32);
  __type(value, struct whole_copy);
} rooms SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, 16384);
  __type(key, __u64); /* The task, whose id an exec may change. */
  __type(value, struct unread_paths);
} unread SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_RINGBUF);
  __uint(max_entries, 16 << 20);
} copies SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, __u64);
} dropped SEC(".maps");

static __always_inline void* entry_of(void* array, __u32 index) {
  return bpf_map_lookup_elem(array, &index);
}

/* From the process, unless the kernel's own copy is given. False if it cannot be read. */
static __always_inline int copy_path(enum room room, const struct unread_paths* call, __u64 address,
                                     const char* kernels) {
  struct whole_copy* copy = entry_of(&rooms, room);
  if (!copy) return 0;
  const long size =
      room == AT_EXEC
          ? bpf_probe_read_kernel_str(copy->path, PATH_COPIER_MOST_BYTES + 1, kernels)
          : bpf_probe_read_user_str(copy->path, PATH_COPIER_MOST_BYTES + 1, (const void*)address);
  if (size <= 0 || size > PATH_COPIER_MOST_BYTES + 1) return 0;
  copy->head = (struct path_copy){call->time, address, call->tid, size - 1};
  if (bpf_ringbuf_output(&copies, copy, sizeof(copy->head) + size, BPF_RB_NO_WAKEUP) == 0) return 1;
  __u64* count = entry_of(&dropped, 0);
  if (count) __sync_fetch_and_add(count, 1);
  return 1;
}

SEC("raw_tp/sys_enter")
int at_entry(struct bpf_raw_tracepoint_args* context) {
  const struct path_copier_settings* wanted = entry_of(&settings, 0);
  const __u64 number = context->args[1];
  if (!wanted || number >= PATH_COPIER_CALLS) return 0;
  const __u8 native_paths = wanted->paths[0][number];
  const __u8 compat_paths = wanted->paths[1][number];
  if ((native_paths | compat_paths) == 0) return 0;
  const __u64 key = bpf_get_current_task();
  struct task_struct* task = (struct task_struct*)key;
  const int is_compat = is_in_compat_call(task);
  const __u8 paths = is_compat ? compat_paths : native_paths;
  if (paths == 0 || !(wanted->takes_all || has_perf_events(task))) return 0;
  struct unread_paths call = {.time = bpf_ktime_get_ns(),
                              .tid = tid_in(task, wanted->pid_namespace)};
  if (call.tid == 0) return 0;

  read_arguments((struct pt_regs*)context->args[0], is_compat, call.addresses);
  __u64 any_unread = 0;
#pragma unroll
  for (int index = 0; index < 6; ++index) {
    if (!(paths >> index & 1) || copy_path(AT_ENTRY, &call, call.addresses[index], 0))
      call.addresses[index] = 0;
    any_unread |= call.addresses[index];
  }
  if (any_unread) bpf_map_update_elem(&unread, &key, &call, BPF_ANY);
  return 0;
}

SEC("raw_tp/sys_exit")
int at_exit(void* context) {
  const __u64 key = bpf_get_current_task();
  const struct unread_paths* call = bpf_map_lookup_elem(&unread, &key);
  if (!call) return 0;
#pragma unroll
  for (int index = 0; index < 6; ++index) {
    if (call->addresses[index]) copy_path(AT_EXIT, call, call->addresses[index], 0);
  }
  bpf_map_delete_elem(&unread, &key);
  return 0;
}

/* The memory that held the path is gone. The kernel still has that of execve as it was given. */
SEC("raw_tp/sched_process_exec")
int at_exec(struct bpf_raw_tracepoint_args* context) {
  const __u64 key = bpf_get_current_task();
  const struct unread_paths* call = bpf_map_lookup_elem(&unread, &key);
  if (!call) return 0;
  const struct linux_binprm* program = (const void*)context->args[2];
  if (call->addresses[0])
    copy_path(AT_EXEC, call, call->addresses[0], BPF_CORE_READ(program, filename));
  bpf_map_delete_elem(&unread, &key);
  return 0;
}
