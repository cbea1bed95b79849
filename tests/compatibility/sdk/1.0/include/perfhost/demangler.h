/* A demangler: turns a language's linker names back into those of its source.
 *
 * A provider's selector (see plugin.h) lists the starts of the names that it may know, as in
 * "_R,_ZN". It is loaded when the first such name is met. A name goes to the demangler with the
 * longest matching start, then to the next if that one declines. Equals are asked in search order,
 * and one without a selector is asked last, about every name. */
#ifndef PERFHOST_DEMANGLER_H
#define PERFHOST_DEMANGLER_H

#include <perfhost/plugin.h>

#define PERFHOST_DEMANGLER_1 "demangler/1"

typedef struct perfhost_demangler {
  uint32_t size;

  /* `name` has at most 16 KiB, and no "@plt" or "@VERSION" at its end. To decline, leave `plain`
   * empty. Its text lives until the next call. */
  perfhost_status (*demangle)(const char* name, perfhost_string* plain);
} perfhost_demangler;

#endif
