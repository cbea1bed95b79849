/* Makes a plugin's structs look as if another release had laid them out.
 *
 * With SDK_AGE=older a struct ends at the last field that the plugin uses, and with SDK_AGE=newer
 * it has fields that the host cannot know. Either way the bytes that the host must leave alone are
 * rubbish, so a host that reads them misbehaves, and one that writes them is caught. */
#ifndef AGED_H
#define AGED_H

#include <perfhost/plugin.h>
#include <stdio.h>
#include <stdlib.h>

enum { LATER_FIELDS = 32, RUBBISH = 0xab };

/* NOLINTNEXTLINE(bugprone-sizeof-expression): a field may be a pointer. */
#define END_OF(type, field) (offsetof(type, field) + sizeof(((type*)0)->field))
#define ROOM_FOR(type)                 \
  struct {                             \
    type value;                        \
    unsigned char later[LATER_FIELDS]; \
  }

static inline void* aged(void* room, size_t used, size_t own) {
  const char* age = getenv("SDK_AGE");
  const int is_older = age != NULL && strcmp(age, "older") == 0;
  const int is_newer = age != NULL && strcmp(age, "newer") == 0;
  const size_t known = is_older ? used : own;
  memset((char*)room + known, RUBBISH, own + LATER_FIELDS - known);
  *(uint32_t*)room = (uint32_t)(is_newer ? own + LATER_FIELDS : known);
  return room;
}

/* A pointer to a struct that lives to the end of the block. `last` is the last field in use. */
#define AGED(type, last, ...) \
  ((type*)aged(&(ROOM_FOR(type)){.value = {__VA_ARGS__}}, END_OF(type, last), sizeof(type)))

/* Defines `name`, for a provider's table. */
#define AGED_TABLE(type, name, last, ...)                     \
  static ROOM_FOR(type) name = {.value = {__VA_ARGS__}};      \
  __attribute__((constructor)) static void age_##name(void) { \
    aged(&name, END_OF(type, last), sizeof(type));            \
  }

/* The host has filled a struct in: it must have zeroed later fields, and kept within the size. */
static inline void expect_filled(const void* room, size_t own) {
  const unsigned char* bytes = room;
  const size_t size = *(const uint32_t*)room;
  for (size_t offset = size < own ? size : own; offset < own + LATER_FIELDS; ++offset) {
    if (bytes[offset] == (offset < size ? 0 : RUBBISH)) continue;
    fprintf(stderr, "byte %zu of a struct of %zu is %d\n", offset, size, bytes[offset]);
    abort();
  }
}

static const perfhost_status success = {0, NULL};

#define TRY(call)                          \
  do {                                     \
    const perfhost_status status = (call); \
    if (status.code != 0) return status;   \
  } while (0)

/* Declares `name`, and has the profile describe an id in it. */
#define FETCH(name, last, profile, id)                    \
  perfhost_##name* name = AGED(perfhost_##name, last, 0); \
  TRY((profile)->name((profile)->self, id, name));        \
  expect_filled(name, sizeof(*name))

#define STRING(literal) {literal, sizeof(literal) - 1}
#define LENGTH_AND_DATA(string) (int)(string).length, (string).data

#endif
