/* What the walk of an interpreter's frames is given, and what it writes. It is private. */
#ifndef PERFHOST_LIST_ENTRIES_H
#define PERFHOST_LIST_ENTRIES_H

#include "support/stack_copier.h"

/* As in perfhost/frame_list.h, which BPF cannot include. */
#define LIST_STRUCT_WORDS 32
#define LIST_FRAME_WORDS 3
#define LIST_CODE_WORDS 8
#define LIST_TEXTS 3
#define LIST_LONGEST_TEXT 16384
#define LIST_MOST_FRAMES 7000

/* Tells one run of a program from others. A child that it forks has the same, and so needs no word
 * from the recorder, and a pid would differ between namespaces. */
struct list_key {
  __u64 start_code;
  __u64 start_stack;
};

struct list_text {
  __u32 pointer; /* The index of a word. */
  __u32 count, header, unit;
};

/* A perfhost_frame_list, for one run of a program. */
struct list_plan {
  __u64 first_interpreter; /* An address. */
  __u32 next_interpreter, first_thread, next_thread, thread_id;
  __u32 first_frame, is_first_frame_within, first_frame_within;
  __u32 frame_size, code_size, name_start;
  /* The indexes of words. */
  __u32 next_frame, code, frame_words[LIST_FRAME_WORDS], code_words[LIST_CODE_WORDS];
  struct list_text texts[LIST_TEXTS];
};

/* An entry starts with a word that has its kind above the size of its body, and is padded to words.
 * A list that was too long has no end. */
enum {
  LIST_START = 1, /* The thread's link to its first frame. */
  LIST_FRAME,
  LIST_CODE, /* Only if the recorder may not have it yet. */
  LIST_TEXT, /* Those of the last code, in order. */
  LIST_END   /* 0, or else the address of a frame that could not be read. */
};

struct list_frame {
  __u64 address, words[LIST_FRAME_WORDS], code_address, code_id;
};

struct list_code {
  __u64 id, address, words[LIST_CODE_WORDS];
};

#endif
