/* A store: keeps sums of named stacks from many machines, window by window, and sums them again
 * for a reader.
 *
 * A provider's name is the scheme of its locations, as in "clickhouse://db:8123/profiles". A
 * location without a scheme goes to "sqlite". Times are nanoseconds since 1970. A store rounds the
 * start of a window down to a whole second, and its end up. */
#ifndef PERFHOST_STORE_H
#define PERFHOST_STORE_H

#include <perfhost/host.h>

#define PERFHOST_STORE_1 "store/1"

enum {
  PERFHOST_STORED_INLINED = 1, /* Into the next frame outwards. */
  PERFHOST_STORED_CUT = 2      /* Is no code. It is the outermost frame of a stack that is cut. */
};

/* One function of a stack. What is unknown is empty or 0. */
typedef struct perfhost_stored_frame {
  uint32_t size;
  uint32_t flags;
  uint32_t file_kind; /* PERFHOST_FILE_*, of profile.h. */
  uint32_t mode;      /* PERFHOST_MODE_*. */
  uint64_t address;   /* As a location's. Only nameless code needs one. */
  uint64_t line;
  perfhost_string function;
  perfhost_string parameters; /* These two tell functions of one name apart. */
  perfhost_string declared_in;
  perfhost_string source;   /* The path that `line` is in. */
  perfhost_string file;     /* The path of the program or library, or such as "[python]". */
  perfhost_string build_id; /* In hexadecimal. */
} perfhost_stored_frame;

/* A label that is absent is the same as one with an empty value. This struct never grows. */
typedef struct perfhost_label {
  perfhost_string name;
  perfhost_string value;
} perfhost_label;

/* An event with one set of labels. */
typedef struct perfhost_series {
  uint32_t size;
  uint32_t label_count;
  const perfhost_label* labels; /* Each name is there once. None is "event". */
  perfhost_string event;
  perfhost_string unit; /* Of its periods, such as "nanoseconds". */
} perfhost_series;

/* This struct never grows. */
typedef struct perfhost_stored_sum {
  uint32_t series; /* These two are indexes. */
  uint32_t stack;
  uint64_t time; /* In an answer, the start of its slot. It means nothing in a window. */
  uint64_t samples;
  uint64_t period;
} perfhost_stored_sum;

/* Sums, with all that they refer to. Several sums may be of the same thing, and then add up. */
typedef struct perfhost_stored_profile {
  uint32_t size;
  uint32_t frame_count;
  uint32_t stack_count;
  uint32_t series_count;
  const perfhost_stored_frame* const* frames;
  /* Stack s has the frames from stack_offsets[s] up to stack_offsets[s + 1], innermost first. */
  const uint64_t* stack_offsets;
  const uint32_t* stack_frames;
  const perfhost_series* const* series;
  const perfhost_stored_sum* sums;
  uint64_t sum_count;
} perfhost_stored_profile;

typedef struct perfhost_window {
  uint32_t size;
  uint64_t id; /* Windows with the same id and start must be the same, and count once. */
  uint64_t start;
  uint64_t end;
  const perfhost_stored_profile* profile;
} perfhost_window;

enum {
  PERFHOST_WINDOW_STORED = 0,
  PERFHOST_WINDOW_KNOWN = 1,  /* An earlier write had stored it. */
  PERFHOST_WINDOW_EXPIRED = 2 /* It is older than the store keeps, and was left out. */
};

/* A series passes if, for each name, it has none of the negated values, and one of the others if
 * there are any. The name "event" stands for its event. This struct never grows. */
typedef struct perfhost_label_match {
  perfhost_label label;
  uint64_t is_negated;
} perfhost_label_match;

enum {
  PERFHOST_SELECT_ALL_LABELS = 1, /* Keeps every label, whatever `kept_labels` has. */
  PERFHOST_SELECT_NO_STACKS = 2   /* Gives every sum one empty stack, which is much faster. */
};

/* Which windows to sum, and what to keep apart. Events are always kept apart. */
typedef struct perfhost_selection {
  uint32_t size;
  uint32_t flags;
  uint32_t match_count;
  uint32_t kept_label_count;
  const perfhost_label_match* matches;
  const perfhost_string* kept_labels;
  uint64_t from; /* Takes the windows that start from here, and before `until` unless that is 0. */
  uint64_t until;
  uint64_t slot_width; /* Slots of time start at `from`. 0 makes one slot. */
} perfhost_selection;

typedef struct perfhost_series_summary {
  uint32_t size;
  const perfhost_series* series;
  uint64_t start; /* Of its first window. */
  uint64_t end;   /* Of its last. */
  uint64_t windows;
  uint64_t samples;
  uint64_t period;
  uint64_t sums; /* How many are stored, which is the most that `read` can give. */
} perfhost_series_summary;

enum { PERFHOST_DEFAULT_RETENTION_DAYS = 30 };

typedef struct perfhost_store_status {
  uint32_t size;
  uint32_t retention_days; /* Whole days of UTC before today. 0 keeps everything. */
  uint64_t bytes;          /* On disk. */
} perfhost_store_status;

typedef struct perfhost_store_layout {
  uint32_t size;
  uint32_t node_count;
  const perfhost_string* nodes; /* Locations of the cluster's servers, if it needs them told. */
  perfhost_string cluster;      /* Empty for a single server. */
} perfhost_store_layout;

/* It outlives the store's state. */
typedef struct perfhost_store_access {
  uint32_t size;
  uint32_t timeout_ms;  /* How long to wait for each reply or lock. 0 leaves that to the store. */
  const char* location; /* Without a selection. */
  const perfhost_host* host;
  void* self;
  /* May be NULL. A call that is waiting asks now and then, and fails if it gets nonzero. */
  uint32_t (*is_cancelled)(void* self);
} perfhost_store_access;

/* Any thread may call these, and one at a time for each state. After a failure, the state can be
 * used again. No message holds a credential. */
typedef struct perfhost_store {
  uint32_t size;

  /* Checks the location, and needs no server to be up. */
  perfhost_status (*open)(const perfhost_store_access* access, void** state);
  void (*close)(void* state);

  /* Makes the tables that are not there yet. */
  perfhost_status (*create)(void* state, const perfhost_store_layout* layout);

  /* Readers see all of a window or none. After a failure it is not known which, so write it again.
   * A store that needs no layout is created by its first write. Gives a PERFHOST_WINDOW_*. */
  perfhost_status (*write)(void* state, const perfhost_window* window, uint32_t* outcome);

  /* Calls `visit` once, with the whole answer, or fails. */
  perfhost_status (*read)(void* state, const perfhost_selection* selection, void* visitor,
                          perfhost_status (*visit)(void* visitor, const perfhost_stored_profile*));

  /* Visits each series that `read` would give. */
  perfhost_status (*list)(void* state, const perfhost_selection* selection, void* visitor,
                          perfhost_status (*visit)(void* visitor, const perfhost_series_summary*));

  /* The caller sets status->size. */
  perfhost_status (*status)(void* state, perfhost_store_status* status);
  perfhost_status (*set_retention)(void* state, uint32_t days);

  /* Removes the windows that are older than the store keeps, and what they alone use. */
  perfhost_status (*prune)(void* state);
} perfhost_store;

#endif
