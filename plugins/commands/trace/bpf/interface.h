/* What `trace` gets from the plugin that has libbpf. This is private, and promises no ABI. */
#ifndef PERFHOST_TRACE_BPF_INTERFACE_H
#define PERFHOST_TRACE_BPF_INTERFACE_H

#include <linux/types.h>

#define PATH_COPIER_1 "perfhost.path-copier/1"
#define KERNEL_ENUMS_1 "perfhost.kernel-enums/1"

enum {
  PATH_COPIER_CALLS = 1024,
  PATH_COPIER_MOST_BYTES = 4096 /* PATH_MAX. The kernel refuses a path of this length. */
};

struct path_copier_settings {
  __u32 pid_namespace; /* The inode of the one whose thread ids are wanted. */
  __u32 takes_all;     /* Otherwise only threads that have perf events are looked at. */
  /* For native and 32-bit calls, by number: a bit for each argument that is a path. */
  __u8 paths[2][PATH_COPIER_CALLS];
};

/* The path follows it. */
struct path_copy {
  __u64 time; /* Of the call's entry, by CLOCK_MONOTONIC. */
  __u64 address;
  __u32 tid;
  __u32 length;
};

#ifndef __bpf__
#include <perfhost/plugin.h>

typedef void (*path_copier_visit)(void* context, const struct path_copy* copy, const char* path);

/* One thread at a time may use a state. */
struct path_copier {
  uint32_t size;
  perfhost_status (*start)(const struct path_copier_settings* settings, path_copier_visit visit,
                           void* context, void** state);
  void (*drain)(void* state); /* Visits the copies that have been made since. */
  uint64_t (*count_dropped)(void* state);
  void (*stop)(void* state);
};

typedef void (*kernel_enums_visit)(void* context, const char* type, const char* name,
                                   int64_t value);

struct kernel_enums {
  uint32_t size;
  /* Visits each value of each enum in the running kernel's BTF. None, if it has none. */
  void (*list)(kernel_enums_visit visit, void* context);
};
#endif

#endif
