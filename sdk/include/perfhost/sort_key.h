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
  PERFHOST_KEY_IS_SUMMED = 1 /* An integer cell shows the value times the samples of its row. */
};

typedef struct perfhost_key_input {
  uint32_t size;
  uint32_t count;
  const uint32_t* ids;             /* Unless the key depends on the sample or branch. */
  const perfhost_samples* samples; /* If it does. In no set order. */
} perfhost_key_input;

/* The strings live until the key is next called. */
typedef struct perfhost_key_text {
  uint32_t size;
  perfhost_string text;  /* The cell of a text column. */
  perfhost_string label; /* Optional: what people see instead of the text or number. */
} perfhost_key_text;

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
} perfhost_sort_key;

#endif
