/* What every plugin shares: strings, statuses, and the declaration of what it provides.
 *
 * Rules for the whole SDK:
 * - A struct that starts with `size` grows only at its end, and zero means absent. Its writer sets
 *   `size` to sizeof; its reader copies it with perfhost_copy_struct before use. None ends in
 *   padding on a 64-bit machine, so a later field never lands on bytes that were left unset.
 * - Flags and kinds may gain values. Ignore a flag that you do not know. Take an unknown
 *   PERFHOST_MODE_*, _FILE_* or _FIELD_* for the one numbered 0. A new value of any other kind
 *   reaches only a plugin that has asked for it.
 * - Arguments are borrowed for the call, unless a comment gives a longer life.
 * - Every function is called on the thread that runs the command, unless a comment says otherwise.
 * - No exception or longjmp crosses these interfaces.
 * - Names that end in an underscore, and all in the C++ namespace `detail`, are not for plugins. */
#ifndef PERFHOST_PLUGIN_H
#define PERFHOST_PLUGIN_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
#define PERFHOST_EXTERN_C extern "C"
#else
#define PERFHOST_EXTERN_C
#endif

/* Versions the manifest and the entry point. Each interface has a version of its own in its id. */
#define PERFHOST_ABI_VERSION 1

/* Text that need not end in a NUL. */
typedef struct perfhost_string {
  const char* data;
  size_t length;
} perfhost_string;

/* Success is code 0. A failure's code, from 1 to 255, becomes the exit status. Its message is shown
 * under the provider's name, and lives until the same thread next calls the plugin that made it.
 * Only a command may fail without one, when it has said all that there is to say. */
typedef struct perfhost_status {
  int32_t code;
  const char* message;
} perfhost_status;

/* Copies a sized struct of any age into `to`, whose `size` is set, and zeroes what `from` lacks. */
static inline void perfhost_copy_struct(void* to, const void* from) {
  const uint32_t to_size = *(const uint32_t*)to;
  const uint32_t from_size = *(const uint32_t*)from;
  memset(to, 0, to_size);
  memcpy(to, from, to_size < from_size ? to_size : from_size);
  *(uint32_t*)to = to_size;
}

/* The manifest is an ELF note, so that the host can read it without running the plugin. The note's
 * type is PERFHOST_ABI_VERSION. Its content is three NUL-terminated strings a provider: the
 * interface id, the name with any aliases after commas, and a one-line summary. A space and a
 * selector may follow the interface id: the interface says when that has the provider loaded. */
#define PERFHOST_NOTE_OWNER "perfhost"

#ifdef __clang__
#define PERFHOST_NOTE_ATTRIBUTES \
  __attribute__((section(".note.perfhost"), used, aligned(4), no_sanitize("address")))
#else
#define PERFHOST_NOTE_ATTRIBUTES __attribute__((section(".note.perfhost"), used, aligned(4)))
#endif

/* The one symbol that a plugin exports. It returns the function table of the manifest's provider
 * number `index`, which lives for ever: plugins are never unloaded. */
PERFHOST_EXTERN_C __attribute__((visibility("default"))) const void* perfhost_plugin(
    uint32_t index);

#define PERFHOST_NOTE_ENTRY_(interface_id, name, summary, table) \
  interface_id "\0" name "\0" summary "\0"
#define PERFHOST_TABLE_ENTRY_(interface_id, name, summary, table) table,

/* Defines the manifest and the entry point of a plugin written in C:
 *
 *   #define PROVIDERS(PROVIDE) PROVIDE(PERFHOST_SORT_KEY_1, "page", "The code page", &page_key)
 *   PERFHOST_C_PLUGIN(PROVIDERS) */
#define PERFHOST_C_PLUGIN(PROVIDERS)                                                           \
  PERFHOST_NOTE_ATTRIBUTES static const struct {                                               \
    uint32_t owner_size, content_size, type;                                                   \
    char owner[12];                                                                            \
    char content[sizeof(PROVIDERS(PERFHOST_NOTE_ENTRY_))];                                     \
  } perfhost_manifest = {sizeof(PERFHOST_NOTE_OWNER), sizeof(PROVIDERS(PERFHOST_NOTE_ENTRY_)), \
                         PERFHOST_ABI_VERSION, PERFHOST_NOTE_OWNER,                            \
                         PROVIDERS(PERFHOST_NOTE_ENTRY_)};                                     \
  const void* perfhost_plugin(uint32_t index) {                                                \
    static const void* const tables[] = {PROVIDERS(PERFHOST_TABLE_ENTRY_)};                    \
    return index < sizeof(tables) / sizeof(tables[0]) ? tables[index] : NULL;                  \
  }

#endif
