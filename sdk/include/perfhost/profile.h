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

/* A jump, call or return that the CPU noted. This struct never grows. */
typedef struct perfhost_branch {
  uint32_t from; /* Locations. */
  uint32_t to;
  uint64_t from_ip;
  uint64_t to_ip;
  uint64_t flags; /* As in perf_branch_entry on a little-endian machine. */
} perfhost_branch;

enum {
  PERFHOST_BRANCH_MISPREDICTED = 1,
  PERFHOST_BRANCH_PREDICTED = 2,
  PERFHOST_BRANCH_IN_TRANSACTION = 4,
  PERFHOST_BRANCH_ABORT = 8,
  PERFHOST_BRANCH_CYCLES_SHIFT = 4 /* 16 bits: the cycles since the branch before. 0 if unknown. */
};

/* There may be more kinds later. */
enum {
  PERFHOST_CHANGE_SWITCH_IN = 1,
  PERFHOST_CHANGE_SWITCH_OUT = 2, /* The thread has blocked. */
  PERFHOST_CHANGE_PREEMPTION = 3, /* It has left its CPU, and could still run. */
  PERFHOST_CHANGE_FORK = 4,       /* It is new, and `other_thread` is its parent. */
  PERFHOST_CHANGE_EXEC = 5,
  PERFHOST_CHANGE_RENAME = 6,
  PERFHOST_CHANGE_EXIT = 7,
  PERFHOST_CHANGE_MAPPING = 8 /* Its process has mapped `file`. */
};

#define PERFHOST_NO_THREAD UINT32_MAX

/* Something that happened to a thread. This struct never grows. */
typedef struct perfhost_change {
  uint32_t kind;
  uint32_t next_row;     /* The samples before this row came before it. */
  uint32_t thread;       /* As it is afterwards. */
  uint32_t other_thread; /* Of a switch, the previous or next on the CPU. Or PERFHOST_NO_THREAD. */
  int32_t cpu;           /* -1 if not recorded. */
  uint32_t file;         /* This and the last three are of a mapping. */
  uint64_t time;         /* 0 for what was so before the recording. */
  uint64_t start;
  uint64_t length;
  uint64_t file_offset;
} perfhost_change;

enum {
  PERFHOST_STATE_RUNNING = 0,
  PERFHOST_STATE_RUNNABLE = 1, /* It waits for a CPU. */
  PERFHOST_STATE_BLOCKED = 2
};

/* What a blocked thread waits for. There may be more reasons later. */
enum {
  PERFHOST_REASON_UNKNOWN = 0,
  PERFHOST_REASON_LOCK = 1, /* Or a condition variable. */
  PERFHOST_REASON_DISK = 2,
  PERFHOST_REASON_NETWORK = 3,
  PERFHOST_REASON_SLEEP = 4,
  PERFHOST_REASON_PIPE = 5,
  PERFHOST_REASON_CHILD = 6,
  PERFHOST_REASON_PAGE_FAULT = 7,
  PERFHOST_REASON_POLL = 8 /* Any of several descriptors, and it is not known which. */
};

/* What a sample of `record --off-cpu` says of its thread. Unless that was running, it was so for
 * the whole of the period, up to the sample's time. This struct never grows. */
typedef struct perfhost_wait {
  uint32_t state;
  uint32_t reason;
  /* Who ended the wait. PERFHOST_NO_THREAD for an interrupt, and if that is not known. */
  uint32_t waker_thread;
  /* PERFHOST_NO_STACK if that is not known. It ends in the function that did so. */
  uint32_t waker_stack;
} perfhost_wait;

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

  /* A value that was not recorded is 0, and a column of nothing else may be NULL. */
  const uint64_t* address;          /* Of the data, where the event has one. */
  const uint32_t* address_location; /* Means nothing where `address` is 0. */
  const uint64_t* physical_address;
  const uint64_t* weight;      /* A cost, such as a latency in cycles. */
  const uint32_t* latencies;   /* The instruction's in the low 16 bits, a stage's in the high. */
  const uint64_t* data_source; /* As union perf_mem_data_src. */
  const uint64_t* transaction; /* PERF_TXN_* flags. */
  const uint64_t* cgroup;      /* An id for the profile's `cgroup`. */
  const uint64_t* data_page_size;
  const uint64_t* code_page_size;

  /* Row r has the branches from branch_offsets[r] up to branch_offsets[r + 1], newest first. */
  const uint32_t* branch_offsets;
  const perfhost_branch* branches;

  const perfhost_string* payload; /* Raw data, such as a tracepoint's fields. */

  const uint32_t* core_type; /* An id for the profile's `core_type`. */

  /* How many samples each row stands for, in a profile that was imported as sums or for a reader
   * that has asked for sums. NULL means 1. The period is that of them all. */
  const uint64_t* sample_count;

  /* In time order, and only for a reader that has asked for them. */
  const perfhost_change* changes;
  uint64_t change_count;

  const perfhost_wait* waits; /* NULL unless the recording follows wall time. */
} perfhost_samples;

/* The type of an event that a decoder made from a hardware trace, beside instructions and branches.
 * Its samples mark moments, and are no measure of cost. */
#define PERFHOST_DECODER_EVENT_TYPE 0x80000000U

/* The type of an imported event, unless it counts nanoseconds: that one is a cpu-clock. */
#define PERFHOST_IMPORTED_EVENT_TYPE 0x80000001U

typedef struct perfhost_event {
  uint32_t size;
  uint32_t field_count; /* Of a tracepoint's payload, those named common_* included. */
  uint32_t type;        /* As in perf_event_attr, as is `config`. */
  uint64_t config;
  perfhost_string name;
  uint64_t sample_type; /* PERF_SAMPLE_* bits: what its samples hold. */
  perfhost_string unit; /* Of its periods, such as "bytes", if the recording says. */
} perfhost_event;

enum {
  PERFHOST_FIELD_UNSIGNED = 0,
  PERFHOST_FIELD_SIGNED = 1,
  PERFHOST_FIELD_POINTER = 2,
  PERFHOST_FIELD_TEXT = 3,
  PERFHOST_FIELD_ARRAY = 4
};

/* A field of a tracepoint. */
typedef struct perfhost_field {
  uint32_t size;
  uint32_t kind;
  uint32_t element_kind; /* Of an array: PERFHOST_FIELD_UNSIGNED or PERFHOST_FIELD_SIGNED. */
  perfhost_string name;
  perfhost_string type; /* As the kernel declares it, such as "pid_t". */
} perfhost_field;

typedef struct perfhost_field_value {
  uint32_t size;
  uint32_t element_count;
  uint64_t integer;         /* A signed one is extended to 64 bits, as are elements. */
  perfhost_string bytes;    /* Of text, without its NUL, or of an array. They lie in the payload. */
  const uint64_t* elements; /* Of an array. They live until the next call. */
} perfhost_field_value;

/* A thread under one name. A rename or an exec makes a new id. */
typedef struct perfhost_thread {
  uint32_t size;
  int32_t pid;
  int32_t tid;
  perfhost_string name;
  perfhost_string latest_name;      /* The thread's last name in what has been read so far. */
  uint64_t cgroup_namespace_device; /* Both 0 unless namespaces were recorded. */
  uint64_t cgroup_namespace_inode;
} perfhost_thread;

enum {
  PERFHOST_FILE_UNKNOWN = 0,
  PERFHOST_FILE_PROGRAM = 1,
  PERFHOST_FILE_LIBRARY = 2, /* By its name, which has ".so" in it. The vdso is one too. */
  PERFHOST_FILE_KERNEL = 3,  /* With its modules and the code that it generates. */
  PERFHOST_FILE_JIT = 4
};

/* A program, library, kernel, module or other piece of mapped code. */
typedef struct perfhost_file {
  uint32_t size;
  uint32_t kind;
  perfhost_string path;     /* "[unknown]" for addresses that nothing maps. */
  perfhost_string name;     /* Short, as reports show it. */
  uint64_t mapped_size;     /* Of the first mapping of it that a sample fell in. */
  perfhost_string build_id; /* Raw bytes. Empty if the recording does not say. */
} perfhost_file;

enum {
  PERFHOST_SYMBOL_UNKNOWN = 1, /* A nameless function, or without a `length` one address. */
  PERFHOST_SYMBOL_INLINED = 2, /* Stands for every inlined copy of a function in one file. */
  PERFHOST_SYMBOL_CUT = 4 /* Is no code. It is the outermost frame of a stack that is cut short. */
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

/* Where a CPU is. Each is -1 if the recording does not say. */
typedef struct perfhost_cpu {
  uint32_t size;
  int32_t socket;
  int32_t core;
  int32_t node;
} perfhost_cpu;

/* A function of the source. Its inlined copies are part of it, and overloads and static functions
 * of one name are not. All that a JIT compiled under one name is one function. */
typedef struct perfhost_function {
  uint32_t size;
  uint32_t id;
  uint32_t symbol; /* Is an inlined one only if no other has been met. */
  /* The symbol's, with what tells it from the others of that name in its file, as in "work(int)"
   * or "helper (a.c)". Reading on may bring more of those, so ask last. */
  perfhost_string name;
} perfhost_function;

/* What stays of a function from one build to the next. What is unknown is empty. */
typedef struct perfhost_declaration {
  uint32_t size;
  perfhost_string name;       /* Without a compiler's ending, such as ".constprop.0". */
  perfhost_string own_name;   /* Without its namespace or class as well. */
  perfhost_string parameters; /* In C++, such as "(int) const". */
  perfhost_string path;       /* Of its source file. */
} perfhost_declaration;

/* A line of a source file on this machine. */
typedef struct perfhost_source_text {
  uint32_t size;
  uint32_t exists;
  perfhost_string text;    /* As it is in the file, without its end. */
  perfhost_string problem; /* Why the whole file gives none, such as "was not found". */
} perfhost_source_text;

/* There may be more kinds later. */
enum {
  PERFHOST_NOTE_NO_SAMPLES = 1,
  PERFHOST_NOTE_LOST = 2,
  PERFHOST_NOTE_INCOMPLETE = 3, /* The recording is damaged, or lacks other records than samples. */
  PERFHOST_NOTE_UNNAMED = 4,
  PERFHOST_NOTE_CUT = 5,
  PERFHOST_NOTE_NO_STACKS = 6,
  PERFHOST_NOTE_FILTERED = 7
};

/* What a reader of the profile should know: a flaw that `doctor` lists, or how the samples were
 * chosen. It holds no argument of the command, host name or source text. */
typedef struct perfhost_note {
  uint32_t size;
  uint32_t kind;
  uint32_t is_minor;     /* Nonzero if it may be left out where room is short. */
  perfhost_string title; /* The kind in a word or two, such as "no stacks". */
  perfhost_string text;
  perfhost_string fix; /* What to do about it. May be empty. */
} perfhost_note;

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

  /* These two take any number. An unknown cgroup has an empty path. */
  perfhost_status (*cpu)(void* self, uint32_t number, perfhost_cpu* cpu);
  perfhost_status (*cgroup)(void* self, uint64_t id, perfhost_string* path);

  /* Events have the ids from 0 up to this. A recording in a pipe may add some as it is read. */
  uint32_t (*event_count)(void* self);

  /* What the recording says of itself: "path", "host", "release", "architecture", "cpu",
   * "command", "program", "mode" or "imported". Empty if it does not say, and for any other name.
   *
   * "host" and "command", the recorder's whole command line, do not belong in a file that is made
   * to be sent. "program" does: it is the name alone, and is known once the samples are read.
   * "mode" is the recording's permission bits in octal, and "600" for a pipe. "imported" is "yes"
   * for another profiler's file.
   *
   * A recording of tracepoints has "page-size", in bytes. "memory-nodes" lists the physical
   * addresses of each node, as NODE:FIRST-LAST in decimal, with blanks between.
   *
   * 1.0 stored the waits of --off-cpu as samples of the clock, and its recordings have no `waits`.
   * There "running-period" is, in decimal, that of the samples which are not waits. */
  perfhost_status (*fact)(void* self, const char* name, perfhost_string* text);

  /* `index` is below the event's field_count. `payload` is that of one of the event's samples. */
  perfhost_status (*field)(void* self, uint32_t event, uint32_t index, perfhost_field* field);
  perfhost_status (*field_value)(void* self, uint32_t event, uint32_t index,
                                 perfhost_string payload, perfhost_field_value* value);

  /* The payload as the kernel prints it. The text lives until the next call. */
  perfhost_status (*payload_text)(void* self, uint32_t event, perfhost_string payload,
                                  perfhost_string* text);

  /* A host of version 1.0 has none of the following. */

  /* Nameless code has a function for each address. A declaration needs the line tables. */
  perfhost_status (*function)(void* self, uint32_t location, perfhost_function* function);
  perfhost_status (*declaration)(void* self, uint32_t location, perfhost_declaration* declaration);

  /* Line `number` of the file that source_line names for the location. A file that has changed
   * since the build gives none. Debug information can name any file, so mind where the text goes.
   */
  perfhost_status (*source_text)(void* self, uint32_t location, uint32_t number,
                                 perfhost_source_text* text);

  /* Visits the notes, the gravest first. There are none until the last batch of samples has been
   * handed out, so a format asks in end_recording. A note lives for the visit. */
  perfhost_status (*notes)(void* self, void* visitor,
                           perfhost_status (*visit)(void* visitor, const perfhost_note* note));

  /* The name of a type of core on a CPU that has several, such as "cpu_atom". Empty for 0. */
  perfhost_status (*core_type)(void* self, uint32_t id, perfhost_string* name);

  /* The location of any address, of code or of a variable, in a thread's process or in the kernel.
   * It is as of `time` for a reader that has asked for changes, and otherwise as of the end of the
   * last batch. Where nothing is mapped, its file is the unknown one. */
  perfhost_status (*locate)(void* self, uint32_t thread, uint64_t time, uint64_t address,
                            uint32_t* location);
} perfhost_profile;

#endif
