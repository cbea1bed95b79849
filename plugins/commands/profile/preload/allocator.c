/* The allocator's functions. Each passes its call on to the next of its name, so the program keeps
 * whichever allocator it had. operator new and the rest of the C library come here by themselves.
 */
#include "allocator.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "bell.h"

static void free_at_start(void* address);

static struct {
  void* (*malloc)(size_t);
  void (*free)(void*);
  void* (*calloc)(size_t, size_t);
  void* (*realloc)(void*, size_t);
  void* (*memalign)(size_t, size_t);
  void* (*aligned_alloc)(size_t, size_t);
  int (*posix_memalign)(void**, size_t, size_t);
  void* (*valloc)(size_t);
  void* (*pvalloc)(size_t);
} next = {.free = free_at_start};

/* The first call comes before there is a second thread, since making one allocates. */
static enum { UNSTARTED, STARTING, WAITING, IDLE, SAMPLING } state;
PER_THREAD bool is_inside;

#define FIND_NEXT(name) *(void**)&next.name = dlsym(RTLD_NEXT, #name)

/* False for a call from inside dlsym, which can do without the memory. */
static bool find_next(void) {
  if (state != UNSTARTED) return state != STARTING;
  state = STARTING;
  FIND_NEXT(malloc), FIND_NEXT(free), FIND_NEXT(calloc), FIND_NEXT(realloc), FIND_NEXT(memalign);
  FIND_NEXT(aligned_alloc), FIND_NEXT(posix_memalign), FIND_NEXT(valloc), FIND_NEXT(pvalloc);
  state = WAITING;
  return true;
}

static void free_at_start(void* address) {
  if (find_next()) next.free(address);
}

/* A child may have another C library, which lacks these. It must still be able to load us. */
#pragma weak dladdr1
extern int register_atfork(void (*)(void), void (*)(void), void (*)(void),
                           void*) __asm__("__register_atfork") __attribute__((weak));

/* Null if it is only a program's stub for a library's function. */
static const void* file_defining(const void* function) {
  Dl_info place;
  const ElfW(Sym)* symbol = NULL;
  if (!function || !dladdr1(function, &place, (void**)&symbol, RTLD_DL_SYMENT)) return NULL;
  return symbol && symbol->st_shndx == SHN_UNDEF ? NULL : place.dli_fbase;
}

extern const char operator_new __asm__("_Znwm") __attribute__((weak));

/* Other libraries' constructors run before this one, so their first allocation calls it too. */
__attribute__((constructor)) static void start(void) {
  if (!find_next() || state != WAITING || !environ) return;
  state = IDLE;
  if (!dladdr1 || !register_atfork) return;
  const int earlier_errno = errno;
  const void* in_charge = file_defining(dlsym(RTLD_DEFAULT, "malloc"));
  if ((!in_charge || in_charge == file_defining(&next)) && open_bell()) {
    const char* interval = getenv(HEAP_INTERVAL_VARIABLE);
    start_sampling(interval ? strtoull(interval, NULL, 10) : 0);
    keep_blocks_from_children();
    register_atfork(NULL, NULL, restart_sampling_in_child, NULL);
    const bool has_own_new = file_defining(&operator_new) == file_defining(*(void**)&next.malloc);
    tell_started(has_own_new ? HEAP_STARTED_BUT_NEW : HEAP_STARTED);
    state = SAMPLING;
  }
  errno = earlier_errno;
}

/* AddressSanitizer would otherwise refuse to run after another library. */
EXPORTED const char* sanitizer_options(void) __asm__("__asan_default_options");
const char* sanitizer_options(void) { return "verify_asan_link_order=0"; }

void sample(void* address, uint32_t site, size_t size) {
  if (state == WAITING) start();
  if (state != SAMPLING) return;
  const int earlier_errno = errno;
  const uint64_t weight = weigh(site, size);
  if (weight != 0 && address && !is_inside) {
    const uint64_t number = tell_allocated((uintptr_t)address, size, weight);
    if (add_block((uintptr_t)address, (struct block){weight, (uint32_t)number, site}))
      count_live(site, weight);
  }
  errno = earlier_errno;
}

bool release(void* address, struct block* block) {
  if (!address || !take_block((uintptr_t)address, block)) return false;
  const int earlier_errno = errno;
  count_freed(block->site, block->weight);
  tell_freed((uintptr_t)address, block->number);
  errno = earlier_errno;
  return true;
}

SELDOM static void* malloc_and_sample(size_t size, uint32_t site) {
  if (!find_next()) return NULL;
  void* address = next.malloc(size);
  sample(address, site, size);
  return address;
}

SELDOM static void release_and_free(void* address) {
  struct block block;
  release(address, &block);
  next.free(address);
}

/* No interval is drawn until `next` is filled in. */
EXPORTED void* malloc(size_t size) {
  const uint32_t site = SITE(size);
  return passes_unsampled(site, size) ? next.malloc(size) : malloc_and_sample(size, site);
}

EXPORTED void free(void* address) {
  may_be_sampled(address) ? release_and_free(address) : next.free(address);
}

static inline bool is_ready(void) { return state >= WAITING || find_next(); }

#define ALLOCATING(name, parameters, arguments, bytes)                 \
  EXPORTED void* name parameters {                                     \
    if (!is_ready()) return NULL;                                      \
    const bool was_inside = enter();                                   \
    return leave(was_inside, next.name arguments, SITE(bytes), bytes); \
  }

ALLOCATING(calloc, (size_t count, size_t size), (count, size), (count * size))
ALLOCATING(memalign, (size_t alignment, size_t size), (alignment, size), size)
ALLOCATING(aligned_alloc, (size_t alignment, size_t size), (alignment, size), size)
ALLOCATING(valloc, (size_t size), (size), size)
ALLOCATING(pvalloc, (size_t size), (size), size)

EXPORTED int posix_memalign(void** address, size_t alignment, size_t size) {
  if (!is_ready()) return ENOMEM;
  const bool was_inside = enter();
  const int error = next.posix_memalign(address, alignment, size);
  leave(was_inside, error == 0 ? *address : NULL, SITE(size), size);
  return error;
}

SELDOM static void keep(void* address, struct block block) {
  const int earlier_errno = errno;
  if (block.weight != 0 && add_block((uintptr_t)address, block))
    count_live(block.site, block.weight);
  tell_kept(block.number);
  errno = earlier_errno;
}

/* It counts as a free, and an allocation of the whole new size. */
EXPORTED void* realloc(void* old, size_t size) {
  if (!is_ready()) return NULL;
  struct block block;
  const bool was_sampled = may_be_sampled(old) && release(old, &block);
  const bool was_inside = enter();
  void* address = leave(was_inside, next.realloc(old, size), SITE(size), size);
  if (was_sampled && !address && size != 0) keep(old, block);
  return address;
}
