/* Compiles only if the headers on the include path keep the ABI of each release. */
#include <assert.h>
#include <perfhost/analysis.h>
#include <perfhost/command.h>
#include <perfhost/decoder.h>
#include <perfhost/demangler.h>
#include <perfhost/format.h>
#include <perfhost/pmu.h>
#include <perfhost/sort_key.h>

#define SIZE_OF(type, field) sizeof(((type*)0)->field)

#define VALUE(name, value) static_assert((name) == (value), #name " has another value");
#define FIELD(type, field, offset, size)                                             \
  static_assert(offsetof(type, field) == (offset) && SIZE_OF(type, field) == (size), \
                #type "." #field " has moved or has another size");
#define FIXED(type, size) static_assert(sizeof(type) == (size), #type " may not grow");
#define GROWS(type, last, size)                                       \
  static_assert(sizeof(type) >= (size), #type " has shrunk");         \
  static_assert(offsetof(type, last) + SIZE_OF(type, last) == (size), \
                #type " ends in padding, which a later field would land on");

#if UINTPTR_MAX == UINT64_MAX
#include "1.0/layout.def"
#endif
