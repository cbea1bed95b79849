/* An importer: reads another profiler's files, for every command that reads samples.
 *
 * A file that is no perf.data is offered to each importer in search order, and goes to the one that
 * is surest of it. The host unpacks gzip first, and refuses more than 1 GiB. */
#ifndef PERFHOST_IMPORTER_H
#define PERFHOST_IMPORTER_H

#include <perfhost/host.h>
#include <perfhost/profile.h>

#define PERFHOST_IMPORTER_1 "importer/1"

enum {
  PERFHOST_CONTENT_FOREIGN = 0,
  PERFHOST_CONTENT_LIKELY = 1, /* It has the right shape, in a format that has no signature. */
  PERFHOST_CONTENT_SIGNED = 2
};

/* In all of these, a string may be empty, and an id of 0 stands for the unknown file or thread. */

typedef struct perfhost_imported_event {
  uint32_t size;
  perfhost_string name;
  perfhost_string unit; /* Of its values, such as "bytes". "nanoseconds" shows them as times. */
} perfhost_imported_event;

typedef struct perfhost_imported_thread {
  uint32_t size;
  int32_t pid; /* -1 if unknown, as is `tid`. */
  int32_t tid;
  perfhost_string name;
} perfhost_imported_thread;

typedef struct perfhost_imported_file {
  uint32_t size;
  uint32_t kind; /* PERFHOST_FILE_*, or 0 to have it told from the path. */
  perfhost_string path;
  perfhost_string build_id; /* Raw bytes. */
} perfhost_imported_file;

/* One function at a location. Its name and path together say which. This struct never grows. */
typedef struct perfhost_imported_function {
  perfhost_string name;
  perfhost_string path; /* Of its source. */
  uint64_t line;
} perfhost_imported_function;

typedef struct perfhost_imported_location {
  uint32_t size;
  uint32_t file;
  uint32_t has_offset;
  uint32_t function_count; /* If it is 0, the host names the offset as it does any sample's. */
  uint64_t offset;         /* In the file. For the kernel and the unknown file, the address. */
  const perfhost_imported_function* functions; /* The inlined ones first, from the innermost. */
} perfhost_imported_location;

typedef struct perfhost_imported_sample {
  uint32_t size;
  uint32_t event;
  uint32_t thread;
  uint32_t depth;
  const uint32_t* locations; /* The innermost first. */
  uint64_t value;
  uint64_t count; /* How many samples add up to that value. 0 is 1. */
  uint64_t time;  /* Nanoseconds, or 0. Samples may come in any order. */
} perfhost_imported_sample;

/* One file, and what to fill from it. Each `add` copies what it is given. The same thread, file or
 * location gets the same id again. An id that was never handed out fails. */
typedef struct perfhost_import {
  uint32_t size;
  perfhost_string content;
  const perfhost_host* host; /* For settings and warnings. */
  void* self;

  /* The first event is the one that a view of one event shows. */
  perfhost_status (*add_event)(void* self, const perfhost_imported_event* event, uint32_t* id);
  perfhost_status (*add_thread)(void* self, const perfhost_imported_thread* thread, uint32_t* id);
  perfhost_status (*add_file)(void* self, const perfhost_imported_file* file, uint32_t* id);
  perfhost_status (*add_location)(void* self, const perfhost_imported_location* location,
                                  uint32_t* id);
  perfhost_status (*add_sample)(void* self, const perfhost_imported_sample* sample);
} perfhost_import;

typedef struct perfhost_importer {
  uint32_t size;

  /* Gives a PERFHOST_CONTENT_* for a file that starts with these bytes, of which there are 64 KiB
   * unless it is shorter. */
  uint32_t (*recognise)(perfhost_string start);

  /* A failure's message is shown after the file's name. */
  perfhost_status (*read)(const perfhost_import* import);
} perfhost_importer;

#endif
