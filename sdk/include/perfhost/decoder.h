/* A hardware trace: how to record it, and what its bytes mean.
 *
 * A decoder turns pieces of a trace into steps. The host does the rest: it finds the thread and the
 * code, decodes many pieces at once, makes the samples that --itrace asks for, and puts them in
 * time order.
 *
 * A provider's selector (see plugin.h) is the type in its AUXTRACE_INFO record, a comma, and the
 * name of its PMU: "1,intel_pt". The PMU may have a number after that name, as arm_spe_0 does. It
 * is loaded only for such a recording or event. */
#ifndef PERFHOST_DECODER_H
#define PERFHOST_DECODER_H

#include <perfhost/profile.h>

#define PERFHOST_DECODER_1 "decoder/1"

/* What kind of branch a hardware trace saw. The values are those that perf gives its scripts. */
enum {
  PERFHOST_FLOW_BRANCH = 1, /* Alone, a jump. */
  PERFHOST_FLOW_CALL = 2,
  PERFHOST_FLOW_RETURN = 4,
  PERFHOST_FLOW_CONDITIONAL = 8,
  PERFHOST_FLOW_SYSTEM_CALL = 16, /* With CALL or RETURN, as is INTERRUPT. */
  PERFHOST_FLOW_ASYNCHRONOUS = 32,
  PERFHOST_FLOW_INTERRUPT = 64,
  PERFHOST_FLOW_ABORT = 128, /* Of a transaction. */
  PERFHOST_FLOW_TRACE_BEGIN = 256,
  PERFHOST_FLOW_TRACE_END = 512,
  PERFHOST_FLOW_IN_TRANSACTION = 1024,
  PERFHOST_FLOW_GUEST_ENTRY = 2048
};

/* Turns the trace's ticks into the nanoseconds of samples, as perf_event_mmap_page says:
 * zero + (ticks * multiplier >> shift). A multiplier of 0 means no clock. This never grows. */
typedef struct perfhost_trace_clock {
  uint64_t zero;
  uint32_t multiplier;
  uint32_t shift;
} perfhost_trace_clock;

/* A recording that is about to start. */
typedef struct perfhost_trace_setup {
  uint32_t size;
  uint32_t is_per_cpu; /* Nonzero if each CPU has a buffer, rather than each thread. */
  uint32_t has_snapshots;
  const char* pmu_folder;     /* In sysfs. */
  uint64_t given_config;      /* The bits of the event's config that the user chose. */
  perfhost_trace_clock clock; /* Known only to write_info. */
  uint64_t sample_bytes;      /* If nonzero, samples keep so much of the trace, and no more is. */
} perfhost_trace_setup;

/* A recording that is to be read. */
typedef struct perfhost_trace_source {
  uint32_t size;
  uint32_t word_count;
  const uint64_t* words; /* As write_info gave them. */
  const char* cpu_id;    /* As the recording has it, such as "GenuineIntel,6,78,3". May be empty. */
  void* self;
  uint64_t (*config)(void* self, uint32_t pmu_type); /* Of that PMU's event, or 0. */
  perfhost_trace_clock clock; /* From the recording's TIME_CONV record, if it has one. */
  uint64_t wants_cycles;      /* Nonzero if anything will read PERFHOST_STEP_CYCLES. */
} perfhost_trace_source;

enum {
  PERFHOST_TIMING_NONE = 0,   /* The trace follows all other records. */
  PERFHOST_TIMING_BUFFER = 1, /* A buffer is placed at the time when it was read. */
  PERFHOST_TIMING_STEPS = 2   /* The trace has PERFHOST_STEP_TIME. */
};

typedef struct perfhost_trace_traits {
  uint32_t size;
  uint32_t pmu_type;
  uint32_t timing;
  uint32_t has_snapshots; /* Nonzero if a buffer may repeat the one before, or leave a gap. */
  perfhost_trace_clock clock;
} perfhost_trace_traits;

/* A kind of sample other than instructions, branches and transactions. Those of a decoder with
 * PERFHOST_DECODER_OPERATIONS are hardware events, up to 32 of them. Each has a PERF_COUNT_HW_*
 * value for a config, and may also have the letter 'i' or 'b'. */
typedef struct perfhost_trace_event {
  uint32_t size;
  uint32_t only_changes; /* Nonzero drops a sample whose payload is that of the one before. */
  char letter;           /* Asks for it in --itrace: one of "wpoafmtM". */
  const char* name;
  uint64_t config; /* Tells it from those of other decoders. The bundled ones use 0 to 255. */
} perfhost_trace_event;

enum {
  PERFHOST_STEP_RUN = 0,    /* `count` instructions ran in a row, the last of them at `ip`. */
  PERFHOST_STEP_BRANCH = 1, /* The same, if any, and then control went from `ip` to `target`. */
  PERFHOST_STEP_TIME = 2,   /* The clock reads `target` ticks. */
  PERFHOST_STEP_TRANSACTION = 3, /* One began, ended or was aborted at `ip`. */
  PERFHOST_STEP_SAMPLE = 4,      /* At `ip`, about the address `target`. `data` is from `keep`. */
  PERFHOST_STEP_ERROR = 5,       /* At `ip`. `data` is from `keep`. */
  /* The CPU sampled one at `ip`, which went to `target` if it is a branch. `data` is from
   * `keep_operation`. */
  PERFHOST_STEP_OPERATION = 6,
  /* When `count` more instructions have run, `target` cycles have passed since the last such step.
   */
  PERFHOST_STEP_CYCLES = 7
};

/* This struct never grows. */
typedef struct perfhost_step {
  uint64_t ip;
  uint64_t target;
  const void* data; /* For instructions, each one's length in a byte. Lives with the cursor. */
  uint32_t flow;    /* PERFHOST_FLOW_* bits of the branch, or else of the last instruction. */
  uint16_t count;
  uint16_t kind;
} perfhost_step;

typedef struct perfhost_trace_note {
  uint32_t size;
  uint32_t number;       /* The index of a sample's event, or an error's code. */
  perfhost_string bytes; /* A sample's payload of up to 4096 bytes, or an error's message. */
} perfhost_trace_note;

/* What a CPU measured of an operation that it sampled. */
typedef struct perfhost_trace_operation {
  uint32_t size;
  uint32_t events;  /* A bit for the index of each event that it is a sample of. */
  int64_t tid;      /* -1 if the trace does not say. */
  uint64_t latency; /* In cycles. */
  uint64_t address; /* These three are for a load or a store. */
  uint64_t physical_address;
  uint64_t data_source; /* A perf_mem_data_src. */
} perfhost_trace_operation;

/* Machine code as it was mapped. The bytes stay in place until the trace is closed, and two
 * mappings of one file share them. */
typedef struct perfhost_code {
  uint32_t size;
  uint32_t address_bits; /* 32 or 64. */
  uint64_t start;
  uint64_t length; /* 0 if the code is not to be had. */
  const uint8_t* bytes;
} perfhost_code;

/* A part of one CPU's or thread's trace that starts at a sync point. All that it points to lives
 * until its last step has been read, and its functions are for the thread that is reading. */
typedef struct perfhost_trace_piece {
  uint32_t size;
  const uint8_t* data;
  size_t length;
  size_t readable;    /* At least `length`: up to 512 bytes of the next piece may be looked at. */
  uint64_t offset;    /* Of `data` in that CPU's or thread's trace. */
  uint64_t reference; /* The ticks when it was read from the ring buffer. */
  void* self;

  /* Gives the code around an address at that time. The caller sets code->size. */
  void (*code)(void* self, uint64_t ticks, uint64_t address, perfhost_code* code);
  /* Copies a note, and gives what stands for it in a step. */
  const void* (*keep)(void* self, const perfhost_trace_note* note);
  /* The same, for an operation. */
  const void* (*keep_operation)(void* self, const perfhost_trace_operation* operation);

  int32_t cpu;          /* -1 in a thread's trace. */
  uint32_t follows_gap; /* Nonzero if the bytes before it are not in the recording. */
} perfhost_trace_piece;

enum {
  PERFHOST_DECODER_INSTRUCTIONS = 1, /* Its steps account for every instruction. */
  PERFHOST_DECODER_BRANCHES = 2,
  PERFHOST_DECODER_TRANSACTIONS = 4,
  PERFHOST_DECODER_PER_THREAD = 8, /* It can be recorded only with a buffer for each thread. */
  /* Its trace is of sampled operations, so its event has a period. `configure` gets the user's, or
   * else 0, and a sample_type with the fields that the user asked for. */
  PERFHOST_DECODER_OPERATIONS = 16,
  PERFHOST_DECODER_IN_SAMPLES = 32 /* Its PMU can copy the end of its trace into a sample. */
};

/* Text that a decoder gives lives until the same thread next calls it. */
typedef struct perfhost_decoder {
  uint32_t size;
  uint32_t abilities;
  uint32_t record_size; /* If the trace is an array of records that stand alone. Else 0. */

  /* Recording. Without write_info, the decoder only reads. `attributes` is a perf_event_attr.
   * `configure` is optional, and completes it before the event is opened. `write_info` fills in up
   * to `*count` words and sets the count. `read_clock` is optional, and gives the ticks now. */
  perfhost_status (*configure)(const perfhost_trace_setup* setup, void* attributes);
  perfhost_status (*write_info)(const perfhost_trace_setup* setup, const void* attributes,
                                uint64_t* words, uint32_t* count);
  uint64_t (*read_clock)(void);

  /* The caller sets traits->size. */
  perfhost_status (*open)(const perfhost_trace_source* source, perfhost_trace_traits* traits,
                          void** trace);
  void (*close)(void* trace);

  /* Without a record_size: the offset of the first sync point from `from` on, or else `length`.
   * Decoding can start there with no knowledge of what came before. `data` starts at a sync point
   * that this found, or where a buffer does. */
  size_t (*find_sync)(const void* trace, const uint8_t* data, size_t length, size_t from);

  /* A cursor decodes one piece after another, in any order. Several are in use at once, each by
   * any one thread at a time. `read` fills in up to `*count` steps, which is at least 64, and sets
   * the count. 0 is the end of the piece. Damage in a trace is a step, not a failure. */
  perfhost_status (*create_cursor)(const void* trace, void** cursor);
  void (*destroy_cursor)(void* cursor);
  perfhost_status (*start)(void* cursor, const perfhost_trace_piece* piece);
  perfhost_status (*read)(void* cursor, perfhost_step* steps, uint32_t* count);

  /* Optional. The event of each index, then NULL, and the text of one of its payloads. */
  const perfhost_trace_event* (*event)(uint32_t index);
  perfhost_status (*payload_text)(uint32_t index, perfhost_string payload, perfhost_string* text);

  /* Optional, for `report -D`: lines about the info record, and about a buffer's packets. */
  perfhost_status (*info_text)(const void* trace, perfhost_string* text);
  perfhost_status (*dump)(const void* trace, const uint8_t* data, size_t length, void* output,
                          perfhost_status (*write)(void* output, perfhost_string text));
} perfhost_decoder;

#endif
