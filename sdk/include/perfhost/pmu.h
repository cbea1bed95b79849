/* The events and metrics of some CPUs. Most vendors need no code for this: perfhost_add_pmu_plugin
 * in the SDK's CMake module makes the plugin from a folder of pmu-events JSON.
 *
 * A provider's selector (see plugin.h) is a pattern of the CPU ids that it knows, and it is loaded
 * only on those. One without a selector is loaded only when it is asked for by name.
 *
 * A pattern is a POSIX extended regular expression, which must match the whole of an id:
 *   x86    GenuineIntel-6-55-4   vendor, family, model and stepping; also tried without the last
 *   POWER  0x004e1202            the PVR; also tried without the 0x
 *   ARM    0x00000000410fd0c0    the MIDR; also tried with variant and revision 0 */
#ifndef PERFHOST_PMU_H
#define PERFHOST_PMU_H

#include <perfhost/host.h>

#define PERFHOST_PMU_1 "pmu/1"

enum {
  PERFHOST_EVENT_PER_PACKAGE = 1, /* Every CPU of a package reads the same counter. */
  PERFHOST_EVENT_DEPRECATED = 2,
  PERFHOST_EVENT_PRECISE = 4, /* It can be sampled with the p modifier. */

  /* Its samples have the data's address and source, so `mem record` and `c2c record` take it. */
  PERFHOST_EVENT_SAMPLES_LOADS = 8,
  PERFHOST_EVENT_SAMPLES_STORES = 16
};

/* Every string but the name may be NULL. */
typedef struct perfhost_pmu_event {
  uint32_t size;
  uint32_t flags;
  const char* name;  /* Case does not matter. */
  const char* pmu;   /* As in sysfs, without a number: "uncore_imc". NULL for the core PMU. */
  const char* terms; /* In that PMU's format: "event=0xc0,umask=0x1,period=2000003". */
  const char* topic;
  const char* summary;
  const char* description;
  const char* unit; /* Of the count times `scale`. */
  double scale;     /* 0 is 1. */
} perfhost_pmu_event;

enum {
  PERFHOST_METRIC_UNGROUPED = 1 /* Its events cannot all be on the PMU at one time. */
};

/* Every string but the name and the formula may be NULL. */
typedef struct perfhost_pmu_metric {
  uint32_t size;
  uint32_t flags;
  const char* name;
  const char* pmu;     /* On a hybrid CPU, the kind of core that it is for: "cpu_atom". */
  const char* formula; /* In the language of MetricExpr. */
  const char* groups;  /* Separated by semicolons. */
  const char* summary;
  const char* description;
  const char* unit; /* Of the formula's value times `scale`. */
  double scale;     /* 0 is 1. */
} perfhost_pmu_metric;

typedef struct perfhost_pmu_request {
  uint32_t size;
  const char* cpu_id;
  const char* folder; /* Set only for the provider named "folder": what --plugin named. */
  void* self;

  /* Nonzero if the pattern matches this CPU. */
  int32_t (*matches)(void* self, const char* pattern);

  /* These copy what they are given. Of two with the same name and PMU, the first is kept. */
  void (*add_event)(void* self, const perfhost_pmu_event* event);
  void (*add_metric)(void* self, const perfhost_pmu_metric* metric);

  const perfhost_host* host; /* For settings and warnings. */
} perfhost_pmu_request;

/* A way to sample memory accesses, where a flag on an event cannot say it. */
typedef struct perfhost_memory_event {
  uint32_t size;
  uint32_t flags;         /* PERFHOST_EVENT_SAMPLES_LOADS, PERFHOST_EVENT_SAMPLES_STORES or both. */
  const char* name;       /* For `mem record -e`, such as "ldlat-loads". */
  const char* event;      /* As for `record -e`. It may be a group or a list. */
  uint32_t has_threshold; /* Nonzero if it heeds the request's least latency. */
} perfhost_memory_event;

/* Asks about one of the kernel's PMUs. All of it lives for the call. */
typedef struct perfhost_memory_request {
  uint32_t size;
  uint32_t is_core;
  const char* pmu; /* As in sysfs: "cpu_core", "ibs_op" or "arm_spe_0". */
  const char* cpu_id;

  uint32_t has_least_latency; /* Nonzero if the user has chosen one. */
  uint32_t least_latency;     /* In cycles. Faster loads are not wanted. */

  void* self;
  /* Nonzero if the PMU's folder `events`, or `format`, has a file of that name. */
  int32_t (*has_event)(void* self, const char* name);
  int32_t (*has_term)(void* self, const char* name);
  /* Copies what it is given. Those of one name, from several PMUs, are recorded together. */
  void (*add)(void* self, const perfhost_memory_event* event);
} perfhost_memory_request;

typedef struct perfhost_pmu {
  uint32_t size;

  /* Adds all that it has for the request's CPU. */
  perfhost_status (*describe)(const perfhost_pmu_request* request);

  /* Optional, for a library with an event syntax of its own, whose events have no terms.
   * Fills in a zeroed struct perf_event_attr whose `size` is set. */
  perfhost_status (*encode)(const char* cpu_id, const char* event, void* attributes);

  /* Optional. Adds the memory events of the request's PMU, if it knows any. It is called on the
   * main thread for each PMU, until a provider has added some. Those whose selector is ".*" come
   * last. */
  perfhost_status (*describe_memory)(const perfhost_memory_request* request);
} perfhost_pmu;

#endif
