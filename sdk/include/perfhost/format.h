/* An output format: turns tables, samples or both into bytes, and knows no command.
 *
 * A provider's selector (see plugin.h) lists the endings of its files, as in ".pb.gz,.pprof". */
#ifndef PERFHOST_FORMAT_H
#define PERFHOST_FORMAT_H

#include <perfhost/host.h>
#include <perfhost/profile.h>
#include <perfhost/table.h>

#define PERFHOST_FORMAT_1 "format/1"

/* What a format can do. A command refuses an option that its format would ignore. */
enum {
  PERFHOST_FORMAT_CHAINS = 1,    /* Shows a table's call chains. */
  PERFHOST_FORMAT_CAPTIONS = 2,  /* Shows captions, and accepts a table that has nothing else. */
  PERFHOST_FORMAT_SEPARATOR = 4, /* Honours the output's separator. */
  PERFHOST_FORMAT_OWN_DESTINATION = 8,  /* Opens the destination itself, as a database does. */
  PERFHOST_FORMAT_MANY_RECORDINGS = 16, /* Takes the samples of more than one recording. */
  PERFHOST_FORMAT_ANY_ORDER = 32,       /* Takes samples out of time order, which is faster. */
  PERFHOST_FORMAT_PARTS = 64,           /* Shows the parts of a table as one. */
  PERFHOST_FORMAT_SUMS = 128            /* Takes sums, in any order: see `wants_sums`. */
};

/* Where a format writes. It outlives the format's state. */
typedef struct perfhost_output {
  uint32_t size;
  uint32_t quiet;        /* Nonzero if captions and headings for people are not wanted. */
  const char* separator; /* The user's choice of column separator, or NULL. */
  void* self;
  perfhost_status (*write)(void* self, const char* data, size_t length); /* Buffered. */
  const perfhost_host* host; /* For settings and warnings. */
  const char* destination;   /* As the user named it. NULL for standard output. */
  uint64_t wants_colour;     /* Nonzero if text may have a terminal's codes for colours. */
} perfhost_output;

/* One thread calls these. A format that has work for more asks for them: see threads.h. */
typedef struct perfhost_format {
  uint32_t size;
  uint32_t abilities;
  perfhost_status (*create)(const perfhost_output* output, void** state);
  void (*destroy)(void* state);

  /* A format has this, or write_samples, or both. */
  perfhost_status (*write_table)(void* state, const perfhost_table* table);

  /* Optional. Called once after the last table or recording, unless the command failed. */
  perfhost_status (*finish)(void* state);

  /* For each recording: begin, its batches in time order, and end, which is optional. `profile`
   * lives until that returns. Names are cheapest when they are asked for last. */
  perfhost_status (*begin_recording)(void* state, const perfhost_profile* profile);
  perfhost_status (*write_samples)(void* state, const perfhost_samples* samples);
  perfhost_status (*end_recording)(void* state);

  /* Optional, for a format that draws a timeline. It is asked after each batch, and once it gives a
   * width, later batches may be sums in any order: see `sum_in_slots` in analysis.h. */
  perfhost_status (*time_slots)(void* state, uint64_t* start, uint64_t* width);
} perfhost_format;

#endif
