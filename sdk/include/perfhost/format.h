/* An output format: turns tables into bytes, and knows no command. */
#ifndef PERFHOST_FORMAT_H
#define PERFHOST_FORMAT_H

#include <perfhost/host.h>
#include <perfhost/table.h>

#define PERFHOST_FORMAT_1 "format/1"

/* What a format can do. A command refuses an option that its format would ignore. */
enum {
  PERFHOST_FORMAT_CHAINS = 1,   /* Shows a table's call chains. */
  PERFHOST_FORMAT_CAPTIONS = 2, /* Shows captions, and accepts a table that has nothing else. */
  PERFHOST_FORMAT_SEPARATOR = 4 /* Honours the output's separator. */
};

/* Where a format writes. It outlives the format's state. */
typedef struct perfhost_output {
  uint32_t size;
  uint32_t quiet;        /* Nonzero if captions and headings for people are not wanted. */
  const char* separator; /* The user's choice of column separator, or NULL. */
  void* self;
  perfhost_status (*write)(void* self, const char* data, size_t length); /* Buffered. */
  const perfhost_host* host; /* For settings and warnings. */
} perfhost_output;

typedef struct perfhost_format {
  uint32_t size;
  uint32_t abilities;
  perfhost_status (*create)(const perfhost_output* output, void** state);
  void (*destroy)(void* state);
  perfhost_status (*write_table)(void* state, const perfhost_table* table);

  /* Optional. Called once after the last table, unless the command failed. */
  perfhost_status (*finish)(void* state);
} perfhost_format;

#endif
