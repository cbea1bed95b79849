/* A stack filter: drops or rewrites stacks before they are summed or printed.
 *
 * It is at work once for each use of the option of its own name, which its plugin declares for this
 * interface (see plugin.h). Filters that only choose come first, and so see stacks as they were
 * recorded. The others follow in the order of the command line. */
#ifndef PERFHOST_STACK_FILTER_H
#define PERFHOST_STACK_FILTER_H

#include <perfhost/host.h>
#include <perfhost/profile.h>

#define PERFHOST_STACK_FILTER_1 "stack-filter/1"

enum {
  PERFHOST_STACK_FILTER_ONLY_CHOOSES = 1 /* It keeps a stack whole or drops it. */
};

/* It outlives the filter's state. */
typedef struct perfhost_stack_filter_setup {
  uint32_t size;
  const char* argument; /* The option's value. */
  const perfhost_host* host;
  const perfhost_profile* profile;

  void* self;
  /* Gives a location that is in no file and shows as this name. */
  perfhost_status (*make_frame)(void* self, perfhost_string name, uint32_t* location);
} perfhost_stack_filter_setup;

typedef struct perfhost_stack_filter {
  uint32_t size;
  uint32_t flags;

  /* To refuse the argument, it fails with the code 129. */
  perfhost_status (*create)(const perfhost_stack_filter_setup* setup, void** state);
  void (*destroy)(void* state);

  /* Called once for each distinct stack. It has a location for each function, inlined or not, from
   * the innermost on. To change it, point at other locations that live until the next call, or
   * lower the count. The sample is then charged to the innermost that is left. With a count of 0 it
   * is dropped, and as with any filter stays a part of the whole in a report. */
  perfhost_status (*filter)(void* state, const uint32_t** locations, uint32_t* count);
} perfhost_stack_filter;

#endif
