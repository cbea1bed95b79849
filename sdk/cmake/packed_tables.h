/* The form in which a plugin made by perfhost_add_pmu_plugin holds its tables. It is private to
 * that function and its tool, and may change in any release.
 *
 * A string is an offset into one text, so loading relocates nothing. Offset 0 is no string. */
#ifndef PERFHOST_PACKED_TABLES_H
#define PERFHOST_PACKED_TABLES_H

#include <perfhost/pmu.h>

typedef struct perfhost_packed_entry {
  uint32_t is_metric, flags;
  uint32_t name, pmu, definition, category, summary, description, unit, device, identifier;
  double scale;
} perfhost_packed_entry;

typedef struct perfhost_packed_model {
  uint32_t pattern;
  uint32_t first_member, member_count;
} perfhost_packed_model;

typedef struct perfhost_packed_tables {
  const char* text;
  const perfhost_packed_entry* entries;
  const uint32_t* members; /* Indexes of entries, which models share. */
  const perfhost_packed_model* models;
  uint32_t model_count;
} perfhost_packed_tables;

/* Adds the events and metrics of the first model that matches the request's CPU. */
PERFHOST_EXTERN_C void perfhost_describe_packed(const perfhost_packed_tables* tables,
                                                const perfhost_pmu_request* request);

#endif
