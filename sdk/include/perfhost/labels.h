/* The labels and the windows of a recording that is a selection from a store, which its fact
 * "store" shows. Get the table from the host: load(PERFHOST_LABELS_1, PERFHOST_LABELS_NAME).
 *
 * The store sums over every label and time that nobody has asked to keep apart, so ask before the
 * first batch is read. Each function fails for any other recording. One thread calls them. */
#ifndef PERFHOST_LABELS_H
#define PERFHOST_LABELS_H

#include <perfhost/profile.h>

#define PERFHOST_LABELS_1 "labels/1"
#define PERFHOST_LABELS_NAME "engine"

/* The samples of one event, state, value of a label and slot. This struct never grows. */
typedef struct perfhost_timeline_cell {
  uint32_t event;
  uint32_t state; /* PERFHOST_STATE_*. */
  uint64_t slot;
  uint64_t samples;
  uint64_t period;
  perfhost_string value;
} perfhost_timeline_cell;

/* Slots of time, each of a whole number of windows. A window is in the slot in which it starts. */
typedef struct perfhost_timeline {
  uint32_t size;
  uint32_t slot_count;
  uint64_t start; /* In nanoseconds since 1970. */
  uint64_t slot_width;
  /* If there are none, the samples that are then read keep the label apart, and each has the start
   * of its slot as its time. A selection that is too large for that has these instead, and samples
   * without times. */
  const perfhost_timeline_cell* cells;
  uint64_t cell_count;
} perfhost_timeline;

typedef struct perfhost_labels {
  uint32_t size;

  /* Visits the names that any of the selected samples have, in order. */
  perfhost_status (*names)(const perfhost_profile* profile, void* visitor,
                           perfhost_status (*visit)(void* visitor, perfhost_string name));

  /* Samples that differ in this label are then of different threads. */
  perfhost_status (*keep_apart)(const perfhost_profile* profile, const char* name);

  /* Of a label that is kept apart. It is empty if the thread lacks the label, may hold any bytes,
   * and lives until the recording is closed. */
  perfhost_status (*value)(const perfhost_profile* profile, uint32_t thread, const char* name,
                           perfhost_string* value);

  /* Visits one timeline, with a lane for each value of the label. It lives for the visit. */
  perfhost_status (*timeline)(const perfhost_profile* profile, const char* name, void* visitor,
                              perfhost_status (*visit)(void* visitor, const perfhost_timeline*));
} perfhost_labels;

#endif
