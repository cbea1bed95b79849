// Tells `mem record` and `c2c record` how a made-up CPU samples its slow loads.
#include <perfhost/pmu.hpp>

namespace {

struct Accesses {
  static void describe_memory(const perfhost::MemoryRequest& request) {
    if (!request.is_core() || !request.has_term("slow")) return;
    const auto cycles = std::to_string(request.least_latency().value_or(30));
    request.add({.flags = PERFHOST_EVENT_SAMPLES_LOADS,
                 .name = "slow-loads",
                 .event = std::string(request.pmu()) + "/event=0x2a,slow=" + cycles + "/",
                 .has_threshold = true});
  }
};

}  // namespace

PERFHOST_PLUGIN(perfhost::pmu<Accesses>("acme-memory", "Acme's slow loads", "AcmeSilicon-1-.*"))
