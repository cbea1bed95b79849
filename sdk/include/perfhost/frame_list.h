/* For an unwinder whose interpreter keeps its frames in a linked list in the heap. By the time a
 * sample is read, those frames have changed. So the unwinder says where they are, and the host
 * copies them at the sample: with BPF, or else while it pauses the thread.
 *
 * Words and pointers have 64 bits. An offset into a struct is in bytes, a multiple of 8, and below
 * PERFHOST_LIST_LARGEST_STRUCT unless its comment says "any". */
#ifndef PERFHOST_FRAME_LIST_H
#define PERFHOST_FRAME_LIST_H

#include <perfhost/unwinder.h>

#define PERFHOST_LIST_LARGEST_STRUCT 256
#define PERFHOST_LIST_FRAME_WORDS 3
#define PERFHOST_LIST_CODE_WORDS 8
#define PERFHOST_LIST_TEXTS 3
#define PERFHOST_LIST_LONGEST_TEXT 16384
#define PERFHOST_LIST_MOST_FRAMES 7000

/* An object that a code object points at, such as its name. Its first `header + count * unit` bytes
 * are copied, or as many as can be read. */
typedef struct perfhost_listed_text {
  uint32_t pointer; /* In the code object. */
  uint32_t count;   /* In this object. */
  uint32_t header;
  uint32_t unit;
} perfhost_listed_text;

/* A process has a list of interpreters, each of those a list of threads, and each of those a list
 * of frames, the innermost first. Each frame points at a code object. */
struct perfhost_frame_list {
  uint32_t size;
  uint32_t next_interpreter;  /* Any. */
  uint64_t first_interpreter; /* The offset in the file of the pointer to it. */

  uint32_t first_thread; /* Any, in an interpreter. */
  uint32_t next_thread;  /* Any. */
  uint32_t thread_id;    /* Any. A pthread_t. */

  uint32_t first_frame; /* Any, in a thread. */
  /* If the first is nonzero, that points at a struct which has the pointer to the frame. */
  uint32_t is_first_frame_within;
  uint32_t first_frame_within; /* Any, in that struct. */
  uint32_t next_frame;
  uint32_t code; /* In a frame. The pointer's lowest three bits are ignored. */
  uint32_t frame_words[PERFHOST_LIST_FRAME_WORDS];

  /* Addresses are used again. Code is taken to be the same while its address is, and these words,
   * and the first characters of its first text, which begin at `name_start`: after its count, and
   * at 192 at most. */
  uint32_t code_words[PERFHOST_LIST_CODE_WORDS];
  uint32_t name_start;
  perfhost_listed_text texts[PERFHOST_LIST_TEXTS];
};

typedef struct perfhost_listed_code {
  uint64_t id; /* The same for the same code, in any process. */
  uint64_t address;
  uint64_t words[PERFHOST_LIST_CODE_WORDS];
  perfhost_string texts[PERFHOST_LIST_TEXTS];
} perfhost_listed_code;

typedef struct perfhost_listed_frame {
  uint64_t address;
  uint64_t words[PERFHOST_LIST_FRAME_WORDS];
  const perfhost_listed_code* code; /* NULL if it could not be read. */
} perfhost_listed_frame;

/* A native frame in the unwinder's file, whose rule has PERFHOST_RULE_FOLDS. */
typedef struct perfhost_native_frame {
  uint64_t offset; /* As a place has it. */
  uint64_t bottom; /* Its stack pointer, and its caller's. */
  uint64_t top;
} perfhost_native_frame;

/* One sample. All that it points at lives for the call. Both kinds of frame come innermost first.
 */
struct perfhost_listed_stack {
  uint32_t size;
  int32_t pid;
  uint64_t file_start;
  uint64_t first_link; /* The word of the thread at `first_frame`. */
  const perfhost_listed_frame* frames;
  size_t frame_count;
  const perfhost_native_frame* native_frames;
  size_t native_count;
  uint32_t is_whole; /* Nonzero if the native stack reached its root. */
  void* self;

  /* As an unwinder's frame has it. */
  int (*read_word)(void* self, uint64_t address, uint64_t* word);
  /* Adds a caller of that native frame, and of all that were added before. With `native_count`,
   * it goes after the last native frame of any file. */
  void (*add_frame)(void* self, size_t native, perfhost_string name, perfhost_string path,
                    uint32_t line);
};

#endif
