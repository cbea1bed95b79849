/* A thread of Go's runs on several stacks, and a sample needs all that are in use. The runtime
 * describes each by a `g`, and the thread by an `m`. */
#pragma once

#include "kernel_types.h"
#include "support/go_runtime.h"

static __always_inline int may_be_pointer(__u64 word) {
  return word % 8 == 0 && word > 0xffff && word >> 52 == 0;
}

/* 0 if that is no `g`. */
__noinline __u64 go_thread_of(__u64 g) {
  if (!may_be_pointer(g)) return 0;
  const __u64 m = user_word(g + GO_G_M);
  if (!may_be_pointer(m)) return 0;
  const __u64 g0 = user_word(m + GO_M_G0);
  if (!may_be_pointer(g0) || user_word(g0 + GO_G_M) != m) return 0;
  const __u64 low = user_word(g0 + GO_G_LOW);
  const __u64 guard = user_word(g0 + GO_G_GUARD);
  return guard - low - 512 < 4096 && guard < user_word(g0 + GO_G_HIGH) ? m : 0;
}

/* The `g` whose code the thread is running, or is doing work for. 0 if there is none. */
__noinline __u64 goroutine_of(__u64 m) {
  const __u64 g0 = user_word(m + GO_M_G0);
  for (int offset = GO_M_FIRST_CURG; offset <= GO_M_LAST_CURG; offset += 8) {
    const __u64 g = user_word(m + offset);
    if (may_be_pointer(g) && g != g0 && user_word(g + GO_G_M) == m) return g;
  }
  return 0;
}
