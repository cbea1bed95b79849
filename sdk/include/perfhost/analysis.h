/* Reading recordings, for commands. Any file that an importer knows is one. A command that takes
 * the options of "stack-filter/1" or "analysis/1" has them heeded here. Get the table from the
 * host: load(PERFHOST_ANALYSIS_1, PERFHOST_ANALYSIS_NAME). */
#ifndef PERFHOST_ANALYSIS_H
#define PERFHOST_ANALYSIS_H

#include <perfhost/host.h>
#include <perfhost/profile.h>
#include <perfhost/table.h>

#define PERFHOST_ANALYSIS_1 "analysis/1"
#define PERFHOST_ANALYSIS_NAME "engine"

typedef struct perfhost_recording perfhost_recording;

/* Which samples are wanted. Each is written as for that option of `report`, or is NULL. */
typedef struct perfhost_filter {
  uint32_t size;
  const char* comms;
  const char* dsos;
  const char* symbols;
  const char* pids;
  const char* tids;
  const char* cpus;
  const char* time;
  const char* events; /* As for `export --event`. */
} perfhost_filter;

typedef struct perfhost_open_request {
  uint32_t size;
  uint32_t force;       /* Nonzero accepts a file that another user owns. */
  uint32_t no_inlines;  /* Nonzero leaves inlined functions out of stacks. */
  uint32_t most_frames; /* Unless it is 0, only so many of a stack's innermost frames are read. */
  uint32_t any_order;   /* Nonzero lets `read` give samples out of time order, which is faster. */
  const char* path; /* "-" is standard input. NULL is a pipe there if there is one, or perf.data. */
  const perfhost_filter* filter; /* Optional. */

  /* Where code and names are: as for --symfs, --vmlinux and --kallsyms, or NULL. */
  const char* root;
  const char* kernel_image;
  const char* kernel_symbols;

  const char* itrace; /* As for --itrace. NULL takes the setting itrace.samples. */

  /* Nonzero makes the copies of an event for each type of core one event, such as "cycles" of
   * "cpu_core/cycles/" and "cpu_atom/cycles/". The first copy's id has all their samples. */
  uint32_t merges_cores;
  /* Nonzero has `read` give switches, forks, exits and mappings too, and keeps every mapping for
   * the profile's `locate`. */
  uint64_t wants_changes;
  /* Nonzero lets a row stand for several samples of one event, thread, location and stack, which is
   * much faster. It has their `sample_count`, their total period and the latest time. Rows then
   * come in any order, and have only the first eight columns. */
  uint64_t wants_sums;
} perfhost_open_request;

typedef struct perfhost_group_request {
  uint32_t size;
  uint32_t children;  /* Nonzero also charges each sample to its callers. */
  uint32_t relative;  /* Nonzero makes the filtered samples, not all, the whole. */
  const char* keys;   /* As for `report --sort`. NULL is the default. */
  const char* chains; /* Unless it is NULL, rows have call chains, shown as for `report -g`. */
} perfhost_group_request;

/* Something that a command has worked out for each of some samples, such as a time of waiting. */
typedef struct perfhost_measure {
  uint32_t size;
  const char* name; /* Of its column. */
  const char* heading;
  const uint64_t* values; /* One a sample. */
} perfhost_measure;

/* Samples that a command has chosen, or has put together from the recording's ids. */
typedef struct perfhost_measured_samples {
  uint32_t size;
  uint32_t measure_count; /* From 1 to 64. */
  const perfhost_measure* const* measures;
  const perfhost_samples* samples; /* Its first eight columns. */
} perfhost_measured_samples;

/* A span of time that a command has worked out, such as a wait. It has the thread, CPU and stack of
 * a sample that was read, which the first three fields pick out. This struct never grows. */
typedef struct perfhost_span {
  uint64_t source_time;
  uint32_t source_event;
  uint32_t source_thread;
  uint32_t event;          /* An index of the new recording's `events`. */
  uint32_t skipped_frames; /* So many innermost frames, not counting inlined ones, are left out. */
  uint64_t end;            /* The new sample's time. It is not before `source_time`. */
  uint64_t nanoseconds;    /* Its period. */
  uint64_t address;
  perfhost_string payload; /* Whatever the command wants to read back. It gets NULs at its end. */
} perfhost_span;

typedef struct perfhost_span_recording {
  uint32_t size;
  const char* path;
  const char* const* events; /* Their names. Ends in NULL. */
  const perfhost_span* spans;
  uint64_t span_count;
} perfhost_span_recording;

typedef struct perfhost_analysis {
  uint32_t size;
  perfhost_status (*open)(const perfhost_host* host, const perfhost_open_request* request,
                          perfhost_recording** recording);
  void (*close)(perfhost_recording* recording);
  const perfhost_profile* (*profile)(perfhost_recording* recording);

  /* Gives the next batch in time order. Its columns live until the next call. The caller sets
   * samples->size. A batch without samples or changes is the end. */
  perfhost_status (*read)(perfhost_recording* recording, perfhost_samples* samples);

  /* Groups the samples that have not been read, and visits one table an event. Its columns are
   * "overhead_children" if asked, "overhead", "samples", "period", "period_children" if asked, and
   * then the keys. Its facts are "event", "samples", "period" and "lost_samples". */
  perfhost_status (*group)(perfhost_recording* recording, const perfhost_group_request* request,
                           void* visitor,
                           perfhost_status (*visit)(void* visitor, const perfhost_table* table));

  /* A host of version 1.0 has none of the following. */

  /* Groups a command's own samples, and visits one table. Its columns are "overhead_children" if
   * asked, "overhead", "samples", the sum of each measure, and then the keys. The shares, the order
   * and the call chains are those of the first measure. */
  perfhost_status (*group_measured)(perfhost_recording* recording,
                                    const perfhost_group_request* request,
                                    const perfhost_measured_samples* samples, void* visitor,
                                    perfhost_status (*visit)(void* visitor,
                                                             const perfhost_table* table));

  /* For a timeline. From now on `read` may give sums, as for `wants_sums`, but each keeps to one of
   * these slots of time. A later call may make them wider by a whole factor. */
  perfhost_status (*sum_in_slots)(perfhost_recording* recording, uint64_t start, uint64_t width);

  /* Writes a perf.data file with this one's processes and names, whose samples are the spans. This
   * one is read again, so it must be a perf.data file and no pipe. */
  perfhost_status (*write_spans)(perfhost_recording* recording,
                                 const perfhost_span_recording* content);
} perfhost_analysis;

#endif
