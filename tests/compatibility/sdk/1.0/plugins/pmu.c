#include <perfhost/pmu.h>

#include "aged.h"

static perfhost_status describe(const perfhost_pmu_request* request) {
  if (!request->matches(request->self, "Frozen-1-2")) return success;
  request->add_event(request->self, AGED(perfhost_pmu_event, terms, .name = "frozen.event",
                                         .terms = "event=0x12,umask=0x34,period=5003"));
  request->add_metric(request->self, AGED(perfhost_pmu_metric, formula, .name = "frozen_metric",
                                          .formula = "frozen.event * 2"));
  return success;
}

AGED_TABLE(perfhost_pmu, pmu, describe, .describe = describe)

#define PROVIDERS(PROVIDE) PROVIDE(PERFHOST_PMU_1 " Frozen-1-.*", "frozen", "A PMU of 1.0", &pmu)
PERFHOST_C_PLUGIN(PROVIDERS)
