/* An unwinder: finds the callers of code that ordinary unwinding tables do not describe, and may
 * add frames of its own, such as those of an interpreter's program.
 *
 * It is at work while `--call-graph auto` records, and when the stack copies of `dwarf` are read.
 * It is offered each mapped file that a stack passes through, and takes those that it knows. It is
 * then asked about the code in that file, and about code in no file, as a JIT's is, in the
 * processes that map that file. Unwinders are asked in search order, before the file's own tables.
 * About code in no file, the next is asked if a step leaves the frame as it was.
 *
 * All its functions are called on any thread, one call at a time, and may use no function of the
 * host's but those that they are given. A failure is a warning, and it is not asked again. */
#ifndef PERFHOST_UNWINDER_H
#define PERFHOST_UNWINDER_H

#include <perfhost/plugin.h>

#define PERFHOST_UNWINDER_1 "unwinder/1"

/* A register goes by its DWARF number, or on any CPU by one of these. */
enum {
  PERFHOST_REGISTER_PC = 0x1000,
  PERFHOST_REGISTER_SP = 0x1001,
  PERFHOST_REGISTER_FP = 0x1002,
  PERFHOST_REGISTER_LR = 0x1003 /* Where a call leaves its return address, if not on the stack. */
};

/* It lives until `close`. An offset is counted in the file where it is code. Of data, it is the
 * same distance from the code as in memory. Its functions may be called on any thread. */
typedef struct perfhost_code_file {
  uint32_t size;
  const char* path; /* As recorded. */
  void* self;

  /* The whole of an ELF file, of exactly the build that ran. Empty if there is none. */
  perfhost_string (*image)(void* self);
  /* Looks in that file's symbol tables. Zero if it has no such symbol. */
  int (*find_symbol)(void* self, const char* name, uint64_t* offset, uint64_t* length);
  /* For a file that its process is writing, as a JIT does. It gives the number of bytes read, and
   * none if the file may be another process's. */
  size_t (*read)(void* self, uint64_t offset, void* buffer, size_t length);

  /* As `find_symbol`, but among the dynamic symbols alone. It looks for no debug file, and so is
   * quick enough to tell files apart by. */
  int (*find_export)(void* self, const char* name, uint64_t* offset, uint64_t* length);
  /* What the image holds for an offset, such as a symbol's. Zero if it lacks any of those bytes. */
  int (*read_image)(void* self, uint64_t offset, void* buffer, size_t length);
  /* Tells the user why frames will be missing. Each text is shown once, and only while recording.
   */
  void (*note)(void* self, perfhost_string text);
} perfhost_code_file;

enum {
  PERFHOST_PLACE_IN_FILE = 1,
  /* It is the last byte of a call, and PC is the return address. Or else it is the first of the
   * instruction where a thread was interrupted. */
  PERFHOST_PLACE_CALLS = 2
};

/* A byte of an instruction. */
typedef struct perfhost_code_place {
  uint32_t size;
  uint32_t flags;
  uint64_t offset; /* In the file, or else the address. */
} perfhost_code_place;

enum {
  PERFHOST_RULE_HAS_LAYOUT = 1,   /* The rule's other fields are set. */
  PERFHOST_RULE_IS_OUTERMOST = 2, /* A stack starts here. */
  PERFHOST_RULE_STEPS = 4,        /* `step` is called for each frame that is here. */
  PERFHOST_RULE_FOLDS = 8         /* Each frame that is here is folded: see `fold`. */
};

/* What holds for every frame at one place. With no flag, the place is not this unwinder's. */
typedef struct perfhost_unwind_rule {
  uint32_t size;
  uint32_t flags;
  /* The caller's stack pointer is the value of this register plus the offset. */
  uint32_t base_register;
  int32_t base_offset;
  /* Where these two are saved, from that stack pointer. 0 if they are still in their registers. */
  int32_t return_offset;
  int32_t frame_pointer_offset;
  /* Nonzero if the frame pointer points at the saved one. A stack that is deeper than its copy can
   * go on only through such frames. */
  uint64_t keeps_frame_pointer;
} perfhost_unwind_rule;

/* How a step ended. */
enum {
  PERFHOST_STEP_AS_USUAL = 0,      /* The host steps, by the rule's layout or by its own means. */
  PERFHOST_STEP_CALLER = 1,        /* The registers are the caller's, and PC is a return address. */
  PERFHOST_STEP_INTERRUPTED = 2,   /* The same, but PC is an instruction that has yet to run. */
  PERFHOST_STEP_FRAME_POINTER = 3, /* The host follows it. It can do so even past the copy. */
  PERFHOST_STEP_OUTERMOST = 4,     /* The stack is whole. */
  PERFHOST_STEP_LOST = 5,          /* The stack is marked as cut, for lack of a rule. */
  PERFHOST_STEP_OTHER_STACK = 6    /* It is cut, as it goes on in memory that was not sampled. */
};

#define PERFHOST_SCRATCH_WORDS 8

/* One frame of one sample. A function that gives an int gives zero if it has no answer. */
typedef struct perfhost_unwind_frame {
  uint32_t size;
  int32_t pid;
  int32_t tid;
  uint64_t time;       /* In nanoseconds of CLOCK_MONOTONIC. 0 if it has none by that clock. */
  uint64_t file_start; /* Added to an offset of the unwinder's file, it gives an address. */
  const perfhost_code_place* place;
  void* self;

  int (*get_register)(void* self, uint32_t number, uint64_t* value);
  void (*set_register)(void* self, uint32_t number, uint64_t value);

  /* A word of memory as it was at the sample: the stack, as far as that was copied. If a step's
   * last one fails and the step is lost, the stack is marked as cut by the end of its copy. */
  int (*read_word)(void* self, uint64_t address, uint64_t* word);
  /* Memory as it is now, which is up to a second later. Use it for what does not change, such as
   * names. It has no answer once the process has ended, nor when a recording is read. It sets
   * errno to EPERM if it is not allowed. */
  int (*read_process)(void* self, uint64_t address, void* buffer, size_t length);

  /* Adds a caller of this frame, and of those added before. The recording keeps its name, and the
   * path and the line if it has any. It does nothing when a recording is read. */
  void (*add_frame)(void* self, perfhost_string name, perfhost_string path, uint32_t line);

  /* Steps by an .eh_frame section that is taken to lie at `address`, and gives the outcome. The
   * bytes must stay as and where they are until `close`. */
  uint32_t (*step_by_table)(void* self, perfhost_string eh_frame, uint64_t address);

  /* Stands for one run of a program: a fork and an exec each give another number. */
  uint64_t process;
  /* PERFHOST_SCRATCH_WORDS that pass from frame to frame. They are zero at this unwinder's first
   * step in a sample. */
  uint64_t* scratch;
  /* Says that this frame is the runtime's own workings, or machine code that added frames stand
   * for. If any frame is added to the stack, views leave this one out unless they are asked for it,
   * and its time is its caller's. Such a caller that is in no file is not recorded at all. */
  void (*fold)(void* self);
} perfhost_unwind_frame;

enum {
  /* Its functions, but for `open` and `close`, may run on several threads at once. */
  PERFHOST_UNWINDER_CONCURRENT = 1
};

/* See frame_list.h. */
typedef struct perfhost_frame_list perfhost_frame_list;
typedef struct perfhost_listed_stack perfhost_listed_stack;

typedef struct perfhost_unwinder {
  uint32_t size;
  uint32_t flags;

  /* It leaves `state` NULL for a file that it does not know. Most are such, so be quick. */
  perfhost_status (*open)(const perfhost_code_file* file, void** state);
  void (*close)(void* state);

  /* `rule` comes zeroed, with its size set. The host keeps the answer. */
  perfhost_status (*find_rule)(void* state, const perfhost_code_place* place,
                               perfhost_unwind_rule* rule);
  /* Optional, unless a rule asks for it. `outcome` is a PERFHOST_STEP_*. */
  perfhost_status (*step)(void* state, const perfhost_unwind_frame* frame, uint32_t* outcome);

  /* Optional. That `process` has ended, so what is kept of it can go. It may be one that this
   * unwinder never met. */
  void (*end_process)(void* state, uint64_t process);

  /* Optional, for an interpreter that keeps its frames in the heap. The first says what to copy at
   * each sample: `list` comes zeroed, with its size set, and is left so for none. The second is
   * called for each sample that has such a copy, after its native stack has been unwound. */
  perfhost_status (*describe_frame_list)(void* state, perfhost_frame_list* list);
  perfhost_status (*add_listed_frames)(void* state, const perfhost_listed_stack* stack);
} perfhost_unwinder;

#endif
