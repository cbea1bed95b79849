/* A command: `perfhost NAME [OPTIONS] [ARGUMENTS]`. The host parses the options and prints help.
 * A name of two words, such as "stat report", is an action of the command that the first names.
 * With the selector PERFHOST_COMMAND_EVERYDAY, `perfhost --help` lists it ahead of the others. */
#ifndef PERFHOST_COMMAND_H
#define PERFHOST_COMMAND_H

#include <perfhost/host.h>

#define PERFHOST_COMMAND_1 "command/1"
#define PERFHOST_COMMAND_EVERYDAY "everyday"

/* How an option takes its value. All but PERFHOST_VALUE_REQUIRED can be negated with --no-NAME. */
enum {
  PERFHOST_VALUE_NONE = 0,
  PERFHOST_VALUE_REQUIRED = 1, /* Attached, or the next argument whatever it looks like. */
  PERFHOST_VALUE_ATTACHED = 2, /* Optional, and only as -zVALUE, -z=VALUE or --name=VALUE. */
  PERFHOST_VALUE_OPTIONAL = 3  /* Attached, or the next argument unless it starts with a dash. */
};

typedef struct perfhost_option {
  uint32_t size;
  uint32_t value_kind;
  char short_name;        /* Or 0. */
  const char* long_name;  /* May be NULL if there is a short name. */
  const char* value_name; /* Such as "FILE". Shells complete a "FORMAT" or "KEY[,...]". */
  const char* help;
} perfhost_option;

/* One use of an option on the command line. */
typedef struct perfhost_option_use {
  uint32_t size;
  uint32_t option; /* Counts from 0 in the order of `describe`. */
  uint32_t negated;
  const char* value; /* Or NULL. */
} perfhost_option_use;

typedef struct perfhost_invocation {
  uint32_t size;
  uint32_t option_count;
  const perfhost_option_use* const* options; /* In command-line order. */
  const char* const* arguments;              /* From the first that is no option. Ends in NULL. */
  const char* const* command_line;           /* The whole of the program's argv. Ends in NULL. */
} perfhost_invocation;

enum {
  PERFHOST_COMMAND_MIXES_OPTIONS = 1 /* Options may also come between and after the arguments. */
};

typedef struct perfhost_command {
  uint32_t size;
  uint32_t flags;

  /* What may follow the options, such as "[COMMAND...]". NULL makes the host refuse arguments. */
  const char* arguments;

  /* Calls `add` once an option, in the same order every time. */
  perfhost_status (*describe)(void* list, void (*add)(void* list, const perfhost_option*));

  perfhost_status (*run)(const perfhost_host* host, const perfhost_invocation* invocation);

  /* Both are optional. Of two options with one name or letter, the command's own keeps it. */

  /* The interfaces whose plugins' options it takes too, as in "sort-key/1,format/1". */
  const char* takes_options_of;
  /* A command, such as "record", whose options it takes too. The host's `run_command` passes them
   * on when it runs that one. */
  const char* passes_options_to;

  const char* examples; /* Optional: command lines for its help, one on each line. */
} perfhost_command;

#endif
