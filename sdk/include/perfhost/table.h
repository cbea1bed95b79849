/* A typed table: what commands hand to formats. */
#ifndef PERFHOST_TABLE_H
#define PERFHOST_TABLE_H

#include <perfhost/plugin.h>

enum {
  PERFHOST_COLUMN_TEXT = 0,     /* In `texts`. */
  PERFHOST_COLUMN_UNSIGNED = 1, /* In `integers`. */
  PERFHOST_COLUMN_SIGNED = 2,   /* In `integers`, as two's complement. */
  PERFHOST_COLUMN_PERCENT = 3,  /* In `reals`, where 100 is the whole. */
  PERFHOST_COLUMN_REAL = 4      /* In `reals`. In either, NaN means that there is no value. */
};

typedef struct perfhost_column {
  uint32_t size;
  uint32_t type;
  perfhost_string name;    /* For programs, such as "overhead". */
  perfhost_string heading; /* For people, such as "Overhead". */
  const perfhost_string* texts;
  const uint64_t* integers;
  const double* reals;
  const perfhost_string* labels; /* Optional: what people see. An empty one leaves the value. */
  uint32_t minimum_width;        /* For aligned output. */
  uint32_t maximum_width;        /* For aligned output, which cuts longer text. 0 is no limit. */

  /* In a tree of rows: the depth, from 1, of the rows that this column tells apart. Those above
   * have no value in it, and those below repeat their parent's. 0 in a column for every row. */
  uint32_t level;

  /* Nonzero if it is the same measure as the column before, for another event of a group. */
  uint32_t joins_previous;
} perfhost_column;

#define PERFHOST_NO_ROW UINT32_MAX

/* How the user asked to see call chains. A format with one way to show a tree ignores it. */
enum {
  PERFHOST_CHAINS_GRAPH = 0, /* Chains share their common start. */
  PERFHOST_CHAINS_FLAT = 1,  /* Each root starts one whole chain. Show a frame a line. */
  PERFHOST_CHAINS_FOLDED = 2 /* Each root starts one whole chain. Show a chain a line. */
};

typedef struct perfhost_table {
  uint32_t size;
  uint32_t row_count;
  uint32_t column_count;
  const perfhost_column* const* columns;

  /* If the rows form a tree, as frames do: each one's parent, or PERFHOST_NO_ROW. They are then in
   * depth-first order. */
  const uint32_t* parents;

  /* What the table is about, twice: as lines for people, and as a table of one row for programs.
   * Both are optional. The text columns of `facts` tell one table of an output from another. */
  perfhost_string caption;
  const struct perfhost_table* facts;

  /* Optional: the call chains of the rows, as a tree of frames. Its first column is the function
   * and its second the value to show. Row r owns the frames from chain_offsets[r] up to
   * chain_offsets[r + 1]. */
  const struct perfhost_table* chains;
  const uint32_t* chain_offsets;
  uint32_t chain_layout;

  /* In a table of chains, optional: nonzero for a frame that carries all the weight of its parent,
   * or of its row if it is a root. Its value need not be repeated. */
  const uint8_t* continues_parent;

  /* A long table may come in parts that have the same columns, so that its first rows are out
   * before its last are known. Only the first has the caption and the facts. A format without
   * PERFHOST_FORMAT_PARTS shows each part as a table. */
  uint32_t continues_earlier;
  uint32_t has_more;
} perfhost_table;

#endif
