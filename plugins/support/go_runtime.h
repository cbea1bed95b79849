/* Offsets in the structs of Go's runtime, on 64-bit CPUs. A `g` is a stack and what runs on it, and
 * an `m` is a thread. */
#ifndef PERFHOST_GO_RUNTIME_H
#define PERFHOST_GO_RUNTIME_H

enum {
  GO_G_LOW = 0, /* The bounds of its stack. */
  GO_G_HIGH = 8,
  GO_G_GUARD = 16, /* About a thousand bytes above the lower. */
  GO_G_M = 48,
  GO_G_SAVED_SP = 56, /* Where it left off. */
  GO_G_SAVED_PC = 64,
  GO_G_SAVED_LR = 88, /* Or else the next word: until Go 1.25, this one is always 0. */
  GO_G_END = 104,

  GO_M_G0 = 0, /* The `g` of the thread's own stack. */
  /* `curg` moves between releases. It is the first of these words that points at a `g` of this
   * thread other than `g0`. */
  GO_M_FIRST_CURG = 176,
  GO_M_LAST_CURG = 208,
  GO_M_END = 216
};

#endif
