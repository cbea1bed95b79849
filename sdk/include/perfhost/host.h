/* What the host does for a running command. */
#ifndef PERFHOST_HOST_H
#define PERFHOST_HOST_H

#include <perfhost/plugin.h>

/* Stands for the interface id of a folder that --plugin named. It is listed, but has no table. */
#define PERFHOST_FOLDER "folder"

/* One entry of the registry. Its strings live as long as the host. */
typedef struct perfhost_provider {
  uint32_t size;
  const char* interface_id; /* Empty for a file whose manifest could not be read. */
  const char* name;
  const char* summary;
  const char* path;
  const char* problem;  /* Why the provider is not used, or NULL. */
  const void* table;    /* The interface's function table. Only `load` sets it. */
  const char* selector; /* Empty if it has none. */
  const char* aliases;  /* Its other names, separated by commas. Empty if it has none. */
} perfhost_provider;

/* A line of a perfconfig file, or a value that a command's option set. Its strings live as long as
 * the host. */
typedef struct perfhost_setting {
  uint32_t size;
  const char* name;   /* "section.key", in lower case. */
  const char* value;  /* "true" for a key without one. */
  const char* origin; /* For messages, such as "/etc/perfconfig:3". */
} perfhost_setting;

/* A use of another command's option. */
typedef struct perfhost_named_option {
  uint32_t size;
  uint32_t negated;
  const char* name;  /* The long one without its dashes, or else the letter. */
  const char* value; /* NULL for a flag. */
} perfhost_named_option;

typedef struct perfhost_command_call {
  uint32_t size;
  uint32_t option_count;
  const char* command; /* Such as "record" or "stat report". */
  const perfhost_named_option* const* options;
  /* Each of these two ends in NULL, or is NULL. */
  const char* const* words;     /* Further options and arguments, as a user types them. */
  const char* const* arguments; /* None is taken for an option. */
} perfhost_command_call;

/* What writing a file does to one that has its name already. */
enum {
  PERFHOST_EARLIER_REPLACED = 0,
  PERFHOST_EARLIER_DISPLACED = 1, /* The same, and no link is followed: for a name of your own. */
  PERFHOST_EARLIER_CONTINUED = 2  /* It stays, and the content is added. */
};

typedef struct perfhost_file_content {
  uint32_t size;
  uint32_t earlier;
  uint32_t mode; /* Of a new file, less the umask. 0 is 0666. */
  const char* path;
  perfhost_string bytes;
} perfhost_file_content;

/* Lives until the command returns. */
typedef struct perfhost_host {
  uint32_t size;
  void* self;
  const char* version;

  /* Loads a provider by its name, an alias or a unique prefix. The caller sets provider->size. */
  perfhost_status (*load)(void* self, const char* interface_id, const char* name,
                          perfhost_provider* provider);

  /* Visits every provider that was found, in search order, and loads none. */
  perfhost_status (*list)(void* self, void* visitor,
                          perfhost_status (*visit)(void* visitor, const perfhost_provider*));

  /* Shows a warning, unless the command has an option named "quiet" and it was given.
   * Any thread may call it. */
  void (*warn)(void* self, const char* message);

  /* Runs `perfhost ARGUMENTS...` in this process. */
  perfhost_status (*run)(void* self, const char* const* arguments, uint32_t count);

  /* Visits each setting once, with the value that wins. A plugin's section has its name. */
  perfhost_status (*list_settings)(void* self, void* visitor,
                                   perfhost_status (*visit)(void* visitor,
                                                            const perfhost_setting*));

  /* Overrides a setting for the rest of this process. */
  perfhost_status (*override_setting)(void* self, const perfhost_setting* setting);

  /* A host of version 1.0 has none of the following. */

  /* Visits each use of an option that a plugin has declared (see plugin.h), in the order of the
   * command line. `name` is the long one, and a flag's value is "true" or "false". */
  perfhost_status (*list_options)(void* self, void* visitor,
                                  perfhost_status (*visit)(void* visitor, const perfhost_setting*));

  /* Runs another command in this process. It gets the call's options, then those that the running
   * command passes on to it (see command.h), and then the words. */
  perfhost_status (*run_command)(void* self, const perfhost_command_call* call);

  /* Writes a file as perfhost writes its own: whole or not at all, and under sudo for its
   * caller. */
  perfhost_status (*write_file)(void* self, const perfhost_file_content* file);
} perfhost_host;

#endif
