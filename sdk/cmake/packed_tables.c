#include "packed_tables.h"

#include <glob.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

static int file_matches(const char* path, const regex_t* pattern) {
  FILE* file = fopen(path, "re");
  if (file == NULL) return 0;
  char line[256] = "";
  const int has_line = fgets(line, sizeof(line), file) != NULL;
  fclose(file);
  line[strcspn(line, "\n")] = '\0';
  regmatch_t match;
  return has_line && regexec(pattern, line, 1, &match, 0) == 0 && match.rm_so == 0 &&
         line[match.rm_eo] == '\0';
}

/* The PMUs of a system on a chip do not follow from its CPU. They name their version in sysfs. */
static int has_device(const char* device, const char* identifier) {
  static const char prefix[] = "uncore_";
  if (strncmp(device, prefix, sizeof(prefix) - 1) == 0) device += sizeof(prefix) - 1;
  const char* sysfs = getenv("SYSFS_PATH");
  char paths[4096];
  snprintf(paths, sizeof(paths), "%s/bus/event_source/devices/*%.*s*/identifier",
           sysfs != NULL && *sysfs != '\0' ? sysfs : "/sys", (int)strcspn(device, ","), device);

  glob_t files = {0};
  regex_t pattern;
  int found = 0;
  if (glob(paths, 0, NULL, &files) == 0 && regcomp(&pattern, identifier, REG_EXTENDED) == 0) {
    for (size_t i = 0; i < files.gl_pathc && !found; ++i) {
      found = file_matches(files.gl_pathv[i], &pattern);
    }
    regfree(&pattern);
  }
  globfree(&files);
  return found;
}

static const char* string_at(const char* text, uint32_t offset) {
  return offset != 0 ? text + offset : NULL;
}

static void add(const char* text, const perfhost_packed_entry* entry,
                const perfhost_pmu_request* request) {
  const char* name = string_at(text, entry->name);
  const char* pmu = string_at(text, entry->pmu);
  const char* definition = string_at(text, entry->definition);
  const char* category = string_at(text, entry->category);
  const char* summary = string_at(text, entry->summary);
  const char* description = string_at(text, entry->description);
  const char* unit = string_at(text, entry->unit);
  if (entry->is_metric) {
    const perfhost_pmu_metric metric = {sizeof(metric), entry->flags, name,    pmu,
                                        definition,     category,     summary, description,
                                        unit,           entry->scale};
    request->add_metric(request->self, &metric);
  } else {
    const perfhost_pmu_event event = {sizeof(event), entry->flags, name,        pmu,  definition,
                                      category,      summary,      description, unit, entry->scale};
    request->add_event(request->self, &event);
  }
}

static void add_model(const perfhost_packed_tables* tables, const perfhost_packed_model* model,
                      const perfhost_pmu_request* request) {
  /* A device's entries are neighbours, so sysfs is asked once for them all. */
  uint32_t device = 0, identifier = 0;
  int present = 1;
  for (uint32_t i = 0; i < model->member_count; ++i) {
    const perfhost_packed_entry* entry = &tables->entries[tables->members[model->first_member + i]];
    if (entry->device != device || entry->identifier != identifier) {
      device = entry->device;
      identifier = entry->identifier;
      present = identifier == 0 || has_device(tables->text + device, tables->text + identifier);
    }
    if (present) add(tables->text, entry, request);
  }
}

void perfhost_describe_packed(const perfhost_packed_tables* tables,
                              const perfhost_pmu_request* request) {
  perfhost_pmu_request own = {.size = sizeof(own)};
  perfhost_copy_struct(&own, request);
  for (uint32_t i = 0; i < tables->model_count; ++i) {
    if (own.matches(own.self, tables->text + tables->models[i].pattern)) {
      add_model(tables, &tables->models[i], &own);
      return;
    }
  }
}
