/* operator new and delete, for an allocator whose own do not call malloc and free. Other programs
 * get a library without them: these would take the place of a plugin's private operators. */
#include <dlfcn.h>
#include <stdlib.h>

#include "allocator.h"

/* For a child that has no C++ library until it loads a plugin. */
static void* plain_new(size_t size, size_t alignment, bool may_fail) {
  void* address = NULL;
  if (posix_memalign(&address, alignment < 16 ? 16 : alignment, size) != 0 && !may_fail) abort();
  return address;
}

struct next_operator {
  void* _Atomic function; /* Null if there is none. */
  _Atomic bool is_known;
};

static inline void* find(struct next_operator* next, const char* name) {
  if (!next->is_known) {
    next->function = dlsym(RTLD_NEXT, name);
    if (!next->function) dlerror();
    next->is_known = true;
  }
  return next->function;
}

/* It runs when std::bad_alloc passes too. */
static inline void restore(const bool* was_inside) { is_inside = *was_inside; }

/* No operator has more than three arguments, each of which comes in a register. */
union operator_function {
  void* address;
  void* (*allocate)(size_t, size_t, size_t);
  void (*release)(void*, size_t, size_t);
};

#define NEW(name, alignment, may_fail)                                                            \
  EXPORTED void* name(size_t size, size_t second, size_t third) {                                 \
    static struct next_operator known;                                                            \
    const union operator_function next = {find(&known, #name)};                                   \
    const bool was_inside __attribute__((cleanup(restore))) = enter();                            \
    void* address =                                                                               \
        next.address ? next.allocate(size, second, third) : plain_new(size, alignment, may_fail); \
    return leave(was_inside, address, SITE(size), size);                                          \
  }

#define DELETE(name)                                                     \
  EXPORTED void name(void* address, size_t second, size_t third) {       \
    static struct next_operator known;                                   \
    const union operator_function next = {find(&known, #name)};          \
    struct block block;                                                  \
    if (may_be_sampled(address)) release(address, &block);               \
    next.address ? next.release(address, second, third) : free(address); \
  }

/* Of one object or of an array. Each may have a size, an alignment or std::nothrow. */
#define OPERATORS(new, delete)                          \
  NEW(new, 0, false)                                    \
  NEW(new##RKSt9nothrow_t, 0, true)                     \
  NEW(new##St11align_val_t, second, false)              \
  NEW(new##St11align_val_tRKSt9nothrow_t, second, true) \
  DELETE(delete)                                        \
  DELETE(delete##m)                                     \
  DELETE(delete##RKSt9nothrow_t)                        \
  DELETE(delete##St11align_val_t)                       \
  DELETE(delete##mSt11align_val_t)                      \
  DELETE(delete##St11align_val_tRKSt9nothrow_t)

/* NOLINTBEGIN(bugprone-reserved-identifier): they are mangled names. */
OPERATORS(_Znwm, _ZdlPv)
OPERATORS(_Znam, _ZdaPv)
/* NOLINTEND(bugprone-reserved-identifier) */
