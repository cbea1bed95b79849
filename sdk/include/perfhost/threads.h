/* The profiler's threads, for a plugin with work that can be spread. They are as many as
 * PERFHOST_THREADS says, or else as the CPUs that the process may use. Get the table from the host:
 * load(PERFHOST_THREADS_1, PERFHOST_THREADS_NAME). A host of version 1.0 has none. */
#ifndef PERFHOST_THREADS_H
#define PERFHOST_THREADS_H

#include <perfhost/plugin.h>

#define PERFHOST_THREADS_1 "threads/1"
#define PERFHOST_THREADS_NAME "engine"

/* `thread` is below `count()`, and no other job of that run has it meanwhile. */
typedef perfhost_status (*perfhost_job)(void* context, uint64_t index, uint32_t thread);

typedef struct perfhost_threads {
  uint32_t size;
  uint32_t (*count)(void);

  /* Calls `job` with each index below `job_count`, on this thread and others, and returns when all
   * are done. It fails as the job of the lowest index did.
   *
   * `finish` is optional. It follows each job on the same thread, in the order of the indexes and
   * one at a time, so it may write what the job has made. After a failure, none is called. */
  perfhost_status (*run)(uint64_t job_count, void* context, perfhost_job job, perfhost_job finish);
} perfhost_threads;

#endif
