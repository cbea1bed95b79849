/* A sort key: a column by which samples are grouped. Samples with equal values share a row. */
#ifndef PERFHOST_SORT_KEY_H
#define PERFHOST_SORT_KEY_H

#include <perfhost/host.h>
#include <perfhost/profile.h>
#include <perfhost/table.h>

#define PERFHOST_SORT_KEY_1 "sort-key/1"

/* What a key's value depends on. Unless that is the sample or the branch, the key sees each
 * distinct id once. */
enum {
  PERFHOST_DEPENDS_ON_SAMPLE = 1,
  PERFHOST_DEPENDS_ON_THREAD = 2,
  PERFHOST_DEPENDS_ON_LOCATION = 3,
  PERFHOST_DEPENDS_ON_SYMBOL = 4,
  PERFHOST_DEPENDS_ON_FILE = 5,
  PERFHOST_DEPENDS_ON_STACK = 6,
  PERFHOST_DEPENDS_ON_BRANCH = 7 /* It gets a sample for each branch, with that one alone. */
};

enum {
  PERFHOST_KEY_IS_SUMMED = 1, /* An integer cell shows the value times the samples of its row. */
  PERFHOST_KEY_DESCENDS = 2,  /* The largest comes first. */
  /* Several threads may call `compute` and `describe` at once, with one state. They may ask the
   * profile about events, threads, files, CPUs and cgroups. Unless the key depends on the sample,
   * they may also ask about locations, symbols, lines, frames and functions.
   *
   * Samples are then summed as they are read. A key on them sees each before it has a location
   * and a stack, and then sees some again, or a sum of some that it gave one value. That has their
   * `sample_count`, total period and latest time. */
  PERFHOST_KEY_IS_CONCURRENT = 4
};

/* The selector of a family: a provider of keys that depend on the recording. It is asked for its
 * members under its own name, and under any name that no provider has. */
#define PERFHOST_KEY_FAMILY "family"

/* One key of a family. It is a column in the table of one event, and 0 for all other samples. */
typedef struct perfhost_key_member {
  uint32_t size;
  uint32_t event;
  uint32_t column_type;
  perfhost_string name;
  perfhost_string heading;
} perfhost_key_member;

typedef struct perfhost_key_input {
  uint32_t size;
  uint32_t count;
  const uint32_t* ids;             /* Unless the key depends on the sample or branch. */
  const perfhost_samples* samples; /* If it does. In no set order. */
} perfhost_key_input;

/* The strings live until the key is next called on that thread. */
typedef struct perfhost_key_text {
  uint32_t size;
  perfhost_string text;  /* The cell of a text column. */
  perfhost_string label; /* Optional: what people see instead of the text or number. */
} perfhost_key_text;

/* One thread calls these, unless the key is concurrent. */
typedef struct perfhost_sort_key {
  uint32_t size;
  uint32_t depends_on;
  uint32_t column_type; /* PERFHOST_COLUMN_TEXT, or an integer type if the value is the cell. */
  uint32_t flags;
  const char* heading;

  /* Both are optional. `host` and `profile` outlive the state. */
  perfhost_status (*create)(const perfhost_host* host, const perfhost_profile* profile,
                            void** state);
  void (*destroy)(void* state);

  /* Fills input->count values. */
  perfhost_status (*compute)(void* state, const perfhost_key_input* input, uint64_t* values);

  /* Called after grouping, for values that `compute` gave. Optional for an integer column. */
  perfhost_status (*describe)(void* state, uint64_t value, perfhost_key_text* text);

  /* A family has these in place of `create`. The first visits the members that `typed` stands for,
   * or if that is empty those to suggest. The second gets a copy of one of them. */
  perfhost_status (*list_members)(const perfhost_host* host, const perfhost_profile* profile,
                                  const char* typed, void* visitor,
                                  perfhost_status (*visit)(void* visitor,
                                                           const perfhost_key_member* member));
  perfhost_status (*create_member)(const perfhost_host* host, const perfhost_profile* profile,
                                   const perfhost_key_member* member, void** state);
} perfhost_sort_key;

#endif
