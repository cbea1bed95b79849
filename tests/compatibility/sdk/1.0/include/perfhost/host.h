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

  /* Overrides a setting for the rest of this process, as a command does to pass an option on. */
  perfhost_status (*override_setting)(void* self, const perfhost_setting* setting);
} perfhost_host;

#endif
