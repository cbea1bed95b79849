/* An allocator that never frees, and builds calloc and realloc on malloc. It says that it was used.
 */
#include <stddef.h>
#include <string.h>
#include <unistd.h>

static _Alignas(16) char arena[1 << 29];
static _Atomic size_t used;

static void* allocate(size_t size) {
  if (size > sizeof(arena)) return NULL;
  const size_t room = 16 + (size + 15) / 16 * 16;
  char* block = arena + (used += room) - room + 16;
  memcpy(block - 16, &size, sizeof(size));
  return block;
}

__attribute__((noinline)) void* malloc(size_t size) { return allocate(size); }

void free(void* block) {
  if (block && ((char*)block < arena || (char*)block > arena + sizeof(arena))) _exit(99);
}

void* calloc(size_t count, size_t size) { return malloc(count * size); }

void* realloc(void* old, size_t size) {
  size_t old_size = 0;
  if (old) memcpy(&old_size, (char*)old - 16, sizeof(old_size));
  void* block = malloc(size);
  return block && old ? memcpy(block, old, old_size < size ? old_size : size) : block;
}

/* As in jemalloc, operator new does not come by way of the symbol malloc. */
void* new_object(size_t size) __asm__("_Znwm");
void* new_object(size_t size) { return allocate(size); }
void delete_object(void* block, size_t size) __asm__("_ZdlPvm");
void delete_object(void* block, size_t size) { (void)block, (void)size; }

void* memalign(size_t alignment, size_t size) {
  char* block = allocate(size + alignment);
  return block ? block + -(size_t)block % alignment : NULL;
}

void* aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }

__attribute__((destructor)) static void say_so(void) {
  if (used >= 1 << 20 && write(STDOUT_FILENO, "own allocator\n", 14) != 14) _exit(98);
}
