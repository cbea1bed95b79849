/* Copies an interpreter's frames, as perfhost/frame_list.h describes them, into a run of entries.
 * The same code runs in the kernel as BPF, and in the recorder while a thread is paused. So it goes
 * in small steps, keeps all its state in one struct, and bounds each index where it is used. */
#ifndef PERFHOST_LIST_WALK_H
#define PERFHOST_LIST_WALK_H

#include "support/list_entries.h"

#ifdef __bpf__
#define LIST_STEP static __always_inline
#else
#define LIST_STEP inline
#endif

#define LIST_NAME_WORDS 8
#define LIST_MEMOS 64
#define LIST_MOST_THREADS 4000
/* Once it has more than this, the walk must be emptied before its next step. */
#define LIST_FULL_WORDS 1024
#define LIST_SPARE_WORDS (LIST_LONGEST_TEXT / 8 + 32)

enum { LIST_SEARCHING, LIST_AT_FRAME, LIST_AT_TEXT, LIST_DONE };

struct list_walk {
  struct list_plan plan;
  __u64 thread_pointer;
  __u64 serial; /* Of the sample. */
  __u64 phase;
  __u64 count;            /* Of the threads or the frames so far. */
  __u64 next_interpreter; /* Where the pointer to it is. */
  __u64 thread;
  __u64 frame;
  __u64 text;
  __u64 frame_words[LIST_STRUCT_WORDS];
  __u64 code_words[LIST_STRUCT_WORDS];
  __u64 name_words[LIST_STRUCT_WORDS];
  /* A recursion meets the same code again and again. */
  struct {
    __u64 serial, address, id;
  } memos[LIST_MEMOS];
  __u64 filled;
  struct stack_piece piece;
  __u64 entries[LIST_FULL_WORDS + LIST_SPARE_WORDS];
};

/* The includer defines these. The first gives nonzero if it has read all. */
LIST_STEP int list_read(struct list_walk* walk, void* into, __u64 size, __u64 address);
LIST_STEP int list_is_new_code(struct list_walk* walk, __u64 id);

/* Or clang checks one copy of a number and uses another, which the verifier knows nothing of. */
LIST_STEP __u64 list_at_most(__u64 number, __u64 most) {
  __asm__ volatile("" : "+r"(number));
  if (number > most) number = most;
  __asm__ volatile("" : "+r"(number));
  return number;
}

LIST_STEP __u64 list_word(struct list_walk* walk, __u64 address) {
  __u64 word = 0;
  return list_read(walk, &word, sizeof(word), address) ? word : 0;
}

LIST_STEP __u64 list_field(const __u64* words, __u32 index) {
  return words[index % LIST_STRUCT_WORDS];
}

LIST_STEP __u64* list_next_entry(struct list_walk* walk) {
  return walk->entries + list_at_most(walk->filled, LIST_FULL_WORDS + 16);
}

/* Gives the place of its body. */
LIST_STEP __u64* list_append(struct list_walk* walk, __u64 kind, __u64 size) {
  __u64* entry = list_next_entry(walk);
  entry[0] = kind << 32 | size;
  walk->filled += 1 + (size + 7) / 8;
  return entry + 1;
}

LIST_STEP __u64 list_mix(__u64 hash, __u64 word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
  return hash ^ hash >> 29;
}

LIST_STEP void list_begin(struct list_walk* walk, __u64 thread_pointer) {
  walk->thread_pointer = thread_pointer;
  walk->next_interpreter = walk->plan.first_interpreter;
  walk->phase = LIST_SEARCHING;
  walk->count = walk->thread = walk->filled = 0;
  ++walk->serial;
}

/* A thread library keeps its own struct at the thread pointer, or just below. The state of a thread
 * that has yet to start bears the id of its maker, but has no frames. */
LIST_STEP int list_try_thread(struct list_walk* walk, __u64 thread) {
  const struct list_plan* plan = &walk->plan;
  const __u64 id = list_word(walk, thread + plan->thread_id);
  if (id == 0 || walk->thread_pointer - id >= 4096) return 0;
  const __u64 link = list_word(walk, thread + plan->first_frame);
  walk->frame =
      plan->is_first_frame_within ? list_word(walk, link + plan->first_frame_within) : link;
  if (walk->frame == 0) return 0;
  *list_append(walk, LIST_START, 8) = link;
  walk->thread = thread;
  walk->phase = LIST_AT_FRAME;
  walk->count = 0;
  return 1;
}

LIST_STEP void list_search(struct list_walk* walk) {
  const struct list_plan* plan = &walk->plan;
  if (++walk->count > LIST_MOST_THREADS) {
    walk->phase = LIST_DONE;
  } else if (walk->thread == 0) {
    const __u64 interpreter = list_word(walk, walk->next_interpreter);
    if (interpreter == 0) walk->phase = LIST_DONE;
    walk->next_interpreter = interpreter + plan->next_interpreter;
    walk->thread = list_word(walk, interpreter + plan->first_thread);
  } else if (!list_try_thread(walk, walk->thread)) {
    walk->thread = list_word(walk, walk->thread + plan->next_thread);
  }
}

/* Reads cost more than all else, so one takes the length and the characters, if the page allows. */
LIST_STEP __u64 list_hash_name(struct list_walk* walk, __u64 name, __u64 hash) {
  const struct list_plan* plan = &walk->plan;
  const __u64 size = list_at_most(plan->name_start + 8 * LIST_NAME_WORDS, sizeof(walk->name_words));
  if (!list_read(walk, walk->name_words, size, name) &&
      !list_read(walk, walk->name_words, list_at_most(4096 - name % 4096, sizeof(walk->name_words)),
                 name))
    return hash;
  __u64 length = list_field(walk->name_words, plan->texts[0].count / 8);
  hash = list_mix(hash, length);
  for (int index = 0; index < LIST_NAME_WORDS && length != 0; ++index) {
    const __u64 word = list_field(walk->name_words, plan->name_start / 8 + (__u32)index);
    hash = list_mix(hash, length < 8 ? word << (64 - 8 * length) : word);
    length = length < 8 ? 0 : length - 8;
  }
  return hash;
}

/* Gives its id, or 0 if it cannot be read. If it is new, its texts come next. */
LIST_STEP __u64 list_copy_code(struct list_walk* walk, __u64 address) {
  const struct list_plan* plan = &walk->plan;
  if (!list_read(walk, walk->code_words, list_at_most(plan->code_size, sizeof(walk->code_words)),
                 address))
    return 0;
  __u64 id = list_hash_name(walk, list_field(walk->code_words, plan->texts[0].pointer), address);
  for (int index = 0; index < LIST_CODE_WORDS; ++index) /* NOLINT(*-loop-convert): it is C. */
    id = list_mix(id, list_field(walk->code_words, plan->code_words[index]));
  id |= 1;
  if (!list_is_new_code(walk, id)) return id;

  struct list_code* code = (struct list_code*)list_append(walk, LIST_CODE, sizeof(*code));
  code->id = id;
  code->address = address;
  for (int index = 0; index < LIST_CODE_WORDS; ++index)
    code->words[index] = list_field(walk->code_words, plan->code_words[index]);
  walk->phase = LIST_AT_TEXT;
  walk->text = 0;
  return id;
}

LIST_STEP void list_copy_text(struct list_walk* walk) {
  const struct list_text* text = walk->plan.texts + list_at_most(walk->text, LIST_TEXTS - 1);
  const __u64 address = list_field(walk->code_words, text->pointer);
  const __u64 count = list_word(walk, address + text->count);
  __u64 size = list_at_most(text->header + (__u32)count * (__u64)text->unit, LIST_LONGEST_TEXT);
  /* The size may be too generous, and lead into a page that is not there. */
  for (int pages = 0; pages <= LIST_LONGEST_TEXT / 4096 && size != 0; ++pages) {
    if (list_read(walk, list_next_entry(walk) + 1, list_at_most(size, LIST_LONGEST_TEXT), address))
      break;
    const __u64 in_last_page = (address + size - 1) % 4096 + 1;
    size = size > in_last_page ? size - in_last_page : 0;
  }
  list_append(walk, LIST_TEXT, size);
  if (++walk->text == LIST_TEXTS) walk->phase = LIST_AT_FRAME;
}

LIST_STEP void list_copy_frame(struct list_walk* walk) {
  const struct list_plan* plan = &walk->plan;
  const __u64 address = walk->frame;
  if (address == 0 || walk->count++ == LIST_MOST_FRAMES ||
      !list_read(walk, walk->frame_words, list_at_most(plan->frame_size, sizeof(walk->frame_words)),
                 address)) {
    if (walk->count <= LIST_MOST_FRAMES) *list_append(walk, LIST_END, 8) = address;
    walk->phase = LIST_DONE;
    return;
  }
  const __u64 code = list_field(walk->frame_words, plan->code) & ~7ULL;
  const __u64 slot = list_at_most(list_mix(0, code) % LIST_MEMOS, LIST_MEMOS - 1);
  if (walk->memos[slot].serial != walk->serial || walk->memos[slot].address != code) {
    walk->memos[slot].id = list_copy_code(walk, code);
    walk->memos[slot].serial = walk->serial;
    walk->memos[slot].address = code;
  }
  struct list_frame* frame = (struct list_frame*)list_append(walk, LIST_FRAME, sizeof(*frame));
  frame->address = address;
  for (int index = 0; index < LIST_FRAME_WORDS; ++index)
    frame->words[index] = list_field(walk->frame_words, plan->frame_words[index]);
  frame->code_address = code;
  frame->code_id = walk->memos[slot].id;
  walk->frame = list_field(walk->frame_words, plan->next_frame);
}

LIST_STEP int list_may_step(const struct list_walk* walk) {
  return walk->phase != LIST_DONE && walk->filled <= LIST_FULL_WORDS;
}

LIST_STEP void list_step(struct list_walk* walk) {
  if (walk->phase == LIST_SEARCHING) {
    list_search(walk);
  } else if (walk->phase == LIST_AT_TEXT) {
    list_copy_text(walk);
  } else {
    list_copy_frame(walk);
  }
}

#endif
