/* Decodes a trace whose records are pairs of addresses: a branch, or with no target an error. */
#include <perfhost/decoder.h>

#include "aged.h"

typedef struct cursor {
  perfhost_trace_piece piece;
  size_t offset;
} cursor;

static perfhost_status open_trace(const perfhost_trace_source* source,
                                  perfhost_trace_traits* traits, void** trace) {
  perfhost_copy_struct(
      traits, AGED(perfhost_trace_traits, pmu_type, .pmu_type = (uint32_t)source->words[0]));
  *trace = NULL;
  return success;
}

static void close_trace(void* trace) { (void)trace; }

static perfhost_status create_cursor(const void* trace, void** made) {
  (void)trace;
  *made = calloc(1, sizeof(cursor));
  return (perfhost_status){*made == NULL, "out of memory"};
}

static perfhost_status start(void* state, const perfhost_trace_piece* piece) {
  cursor* own = state;
  *own = (cursor){.piece.size = sizeof(own->piece)};
  perfhost_copy_struct(&own->piece, piece);
  return success;
}

static perfhost_status read_steps(void* state, perfhost_step* steps, uint32_t* count) {
  cursor* own = state;
  const perfhost_trace_piece* piece = &own->piece;
  uint64_t ends[2];
  *count = own->offset < piece->length;
  if (*count == 0) return success;
  memcpy(ends, piece->data + own->offset, sizeof(ends));
  own->offset += sizeof(ends);

  perfhost_code* code = AGED(perfhost_code, length, 0);
  piece->code(piece->self, 0, ends[0], code);
  expect_filled(code, sizeof(*code));

  *steps = (perfhost_step){
      .ip = ends[0], .target = ends[1], .flow = PERFHOST_FLOW_BRANCH, .kind = PERFHOST_STEP_BRANCH};
  if (ends[1] == 0) {
    steps->kind = PERFHOST_STEP_ERROR;
    steps->data = piece->keep(
        piece->self, AGED(perfhost_trace_note, bytes, .number = 7, .bytes = STRING("No target")));
  }
  return success;
}

AGED_TABLE(perfhost_decoder, decoder, read, .abilities = PERFHOST_DECODER_BRANCHES,
           .record_size = 16, .open = open_trace, .close = close_trace,
           .create_cursor = create_cursor, .destroy_cursor = free, .start = start,
           .read = read_steps)

#define PROVIDERS(PROVIDE) \
  PROVIDE(PERFHOST_DECODER_1 " 1001,frozen", "frozen", "A decoder of 1.0", &decoder)
PERFHOST_C_PLUGIN(PROVIDERS)
