/* A symbol source: finds the files, names or lines of mapped code that the host could not.
 *
 * A provider's selector (see plugin.h) lists the kinds of file that it knows about: "program",
 * "library", "kernel" and "jit", as in "program,library". It is loaded when the first such file is
 * mapped. If the list also has a "$VARIABLE", that must be set in the environment. Sources are
 * asked in search order. */
#ifndef PERFHOST_SYMBOL_SOURCE_H
#define PERFHOST_SYMBOL_SOURCE_H

#include <perfhost/host.h>
#include <perfhost/profile.h>

#define PERFHOST_SYMBOL_SOURCE_1 "symbol-source/1"

/* Its strings are never NULL. */
typedef struct perfhost_mapped_file {
  uint32_t size;
  uint32_t kind;            /* PERFHOST_FILE_*. */
  int32_t pid;              /* Of a process that mapped it, or 0. */
  const char* path;         /* As recorded. For a JIT's code, the path that perf gives it. */
  perfhost_string build_id; /* Raw bytes. May be empty. */
} perfhost_mapped_file;

/* What is wanted of a build. */
enum { PERFHOST_BUILD_PROGRAM = 0, PERFHOST_BUILD_DEBUG_FILE = 1 };

/* Takes a file's names. An address is an offset in the file, and for the kernel and a JIT an
 * address in memory. Where two ranges overlap, the later counts. Each `add` copies what it is
 * given. */
typedef struct perfhost_symbol_list {
  uint32_t size;
  void* self;

  void (*add_function)(void* self, uint64_t start, uint64_t length, perfhost_string name);
  void (*add_line)(void* self, uint64_t start, uint64_t length, perfhost_string path,
                   uint32_t line);

  /* For a JIT: gives a file that its process wrote, looking in the process's container too. It is
   * empty if it is missing, or may be another process's. The bytes live until the next call. */
  perfhost_status (*read_process_file)(void* self, const char* path, perfhost_string* content);
} perfhost_symbol_list;

typedef struct perfhost_symbol_source {
  uint32_t size;

  /* Both are optional. `shows_progress` is nonzero if it may write on standard error meanwhile. */
  perfhost_status (*create)(const perfhost_host* host, uint32_t shows_progress, void** state);
  void (*destroy)(void* state);

  /* It has either or both of these. They are called on any thread, one call at a time, and may use
   * no function of the host's but `warn`. A failure is a warning, and the source is not asked
   * again.
   *
   * The first is asked for a file with a build id that is not on this machine. It leaves `path`
   * empty, or sets it to text that lives until its next call. The host checks the build id there.
   * The second is asked once for a file that has an address without a name. */
  perfhost_status (*find_file)(void* state, const perfhost_mapped_file* file, uint32_t wanted,
                               perfhost_string* path);
  perfhost_status (*list_symbols)(void* state, const perfhost_mapped_file* file,
                                  const perfhost_symbol_list* list);
} perfhost_symbol_source;

#endif
