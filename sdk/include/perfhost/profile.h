/* Samples, and the things that they refer to by id.
 *
 * Ids are small, dense and stable while a recording is open, so they can index arrays. */
#ifndef PERFHOST_PROFILE_H
#define PERFHOST_PROFILE_H

#include <perfhost/plugin.h>

/* The privilege level of code. The values are the kernel's cpumodes. */
enum {
  PERFHOST_MODE_UNKNOWN = 0,
  PERFHOST_MODE_KERNEL = 1,
  PERFHOST_MODE_USER = 2,
  PERFHOST_MODE_HYPERVISOR = 3,
  PERFHOST_MODE_GUEST_KERNEL = 4,
  PERFHOST_MODE_GUEST_USER = 5
};

enum { PERFHOST_NO_STACK = 0 };

/* A batch of samples, as columns of `count` values. */
typedef struct perfhost_samples {
  uint32_t size;
  uint32_t count;
  const uint32_t* event;
  const uint32_t* thread;
  const uint32_t* location;
  const uint32_t* stack;  /* The innermost frame, or PERFHOST_NO_STACK. */
  const int32_t* cpu;     /* -1 if not recorded. */
  const uint64_t* time;   /* Nanoseconds, or 0 if not recorded. */
  const uint64_t* period; /* How many events the sample stands for. */
  const uint64_t* ip;     /* The address in the running process. */
} perfhost_samples;

typedef struct perfhost_event {
  uint32_t size;
  uint32_t type; /* As in perf_event_attr. */
  uint64_t config;
  perfhost_string name;
} perfhost_event;

/* A thread under one name. A rename or an exec makes a new id. */
typedef struct perfhost_thread {
  uint32_t size;
  int32_t pid;
  int32_t tid;
  perfhost_string name;
  perfhost_string latest_name; /* The thread's last name in what has been read so far. */
} perfhost_thread;

/* A program, library, kernel, module or other piece of mapped code. */
typedef struct perfhost_file {
  uint32_t size;
  perfhost_string path; /* "[unknown]" for addresses that nothing maps. */
  perfhost_string name; /* Short, as reports show it. */
} perfhost_file;

enum {
  PERFHOST_SYMBOL_UNKNOWN = 1, /* Stands for one nameless address, which is in `start`. */
  PERFHOST_SYMBOL_INLINED = 2  /* Stands for every inlined copy of a function in one file. */
};

typedef struct perfhost_symbol {
  uint32_t size;
  uint32_t file;
  uint32_t mode;
  uint32_t flags;
  uint64_t start; /* In the same terms as a location's address. */
  uint64_t length;
  perfhost_string name; /* Demangled, or "[unknown]". */
} perfhost_symbol;

/* A place in a file, shared by every process that maps the file. */
typedef struct perfhost_location {
  uint32_t size;
  uint32_t file;
  uint32_t symbol;
  uint64_t address; /* The offset in the file. For the kernel and unmapped code, the address. */
} perfhost_location;

typedef struct perfhost_source_line {
  uint32_t size;
  uint32_t line; /* 0 if unknown. */
  perfhost_string path;
} perfhost_source_line;

typedef struct perfhost_frame {
  uint32_t size;
  uint32_t location;
  uint32_t caller; /* PERFHOST_NO_STACK for the outermost frame. */
} perfhost_frame;

/* Describes ids. The caller sets the `size` of the struct to be filled. This table, and the strings
 * that it hands out, live until the recording is closed. An id that was never handed out fails. */
typedef struct perfhost_profile {
  uint32_t size;
  void* self;
  perfhost_status (*event)(void* self, uint32_t id, perfhost_event* event);
  perfhost_status (*thread)(void* self, uint32_t id, perfhost_thread* thread);
  perfhost_status (*file)(void* self, uint32_t id, perfhost_file* file);
  perfhost_status (*symbol)(void* self, uint32_t id, perfhost_symbol* symbol);
  perfhost_status (*location)(void* self, uint32_t id, perfhost_location* location);
  perfhost_status (*source_line)(void* self, uint32_t location, perfhost_source_line* line);
  perfhost_status (*frame)(void* self, uint32_t stack, perfhost_frame* frame);

  /* Gives one location for each function that is active at `location`: the inlined ones from the
   * innermost, then the function that holds them. The array lives until the next call. */
  perfhost_status (*expand_inlines)(void* self, uint32_t location, const uint32_t** locations,
                                    uint32_t* count);
} perfhost_profile;

#endif
