/* Measuring running programs, for commands. Get the table from the host:
 * load(PERFHOST_CAPTURE_1, PERFHOST_ANALYSIS_NAME). To write a recording instead, run `record`
 * with the host's `run_command`. */
#ifndef PERFHOST_CAPTURE_H
#define PERFHOST_CAPTURE_H

#include <perfhost/analysis.h>

#define PERFHOST_CAPTURE_1 "capture/1"

typedef struct perfhost_counters perfhost_counters;

/* Each text is written as for that option of `record`, or is NULL. */
typedef struct perfhost_target {
  uint32_t size;
  uint32_t is_system_wide;
  const char* pids;
  const char* tids;
  const char* cpus;
  const char* const*
      command; /* To start, and to measure unless the rest says what. Ends in NULL. */
} perfhost_target;

typedef struct perfhost_sampling_request {
  uint32_t size;
  uint32_t records_switches;
  const perfhost_target* target;
  const char* events;     /* As for -e. NULL is cycles, or else cpu-clock. */
  const char* call_graph; /* As for --call-graph. NULL takes no stacks. */
  uint64_t frequency;     /* As for -F. At most one of these two is not 0. */
  uint64_t period;        /* As for -c. */
} perfhost_sampling_request;

typedef struct perfhost_count {
  uint32_t size;
  perfhost_string event; /* Lives until the counters are closed. */
  uint64_t value;        /* As counted: to estimate the whole, scale it by the two times. */
  uint64_t nanoseconds_enabled;
  uint64_t nanoseconds_running; /* 0 for an event that this machine cannot count. */
} perfhost_count;

typedef struct perfhost_capture {
  uint32_t size;

  /* Starts to sample. The result is read and closed as any recording of analysis.h. Reading waits
   * for samples, and ends with the target or at an interrupt. `reading` needs no path. */
  perfhost_status (*sample)(const perfhost_host* host, const perfhost_sampling_request* request,
                            const perfhost_open_request* reading, perfhost_recording** recording);
  /* Of the target's command, once the last sample has been read. */
  int32_t (*exit_status)(perfhost_recording* recording);

  /* Starts to count, as `stat -e` would. The target has no command. */
  perfhost_status (*open_counters)(const perfhost_host* host, const char* events,
                                   const perfhost_target* target, perfhost_counters** counters);
  /* Visits each event's count since then. */
  perfhost_status (*read_counters)(perfhost_counters* counters, void* visitor,
                                   perfhost_status (*visit)(void* visitor, const perfhost_count*));
  void (*close_counters)(perfhost_counters* counters);
} perfhost_capture;

#endif
