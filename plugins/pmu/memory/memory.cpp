// The memory events of Linux's own drivers. These go by what sysfs shows, so they know any CPU.
#include <fmt/format.h>

#include <perfhost/pmu.hpp>

namespace {

using perfhost::MemoryRequest;

constexpr std::uint32_t loads = PERFHOST_EVENT_SAMPLES_LOADS;
constexpr std::uint32_t stores = PERFHOST_EVENT_SAMPLES_STORES;
constexpr std::uint32_t usual_least_latency = 30;

struct Intel {
  static void describe_memory(const MemoryRequest& request) {
    if (!request.is_core() || !request.has_term("ldlat")) return;
    const auto pmu = request.pmu();
    if (request.has_event("mem-loads")) {
      const auto event = fmt::format("{}/mem-loads,ldlat={}/", pmu,
                                     request.least_latency().value_or(usual_least_latency));
      // From Sapphire Rapids on, loads have their latencies only under this leader.
      const bool needs_leader = request.has_event("mem-loads-aux");
      request.add(
          {loads, "ldlat-loads",
           needs_leader ? fmt::format("{{{}/mem-loads-aux/,{}}}:P", pmu, event) : event + "P",
           true});
    }
    if (request.has_event("mem-stores"))
      request.add({stores, "ldlat-stores", fmt::format("{}/mem-stores/P", pmu)});
  }
};

// Its events have Intel's names, but neither a threshold nor a precise form.
struct Power {
  static void describe_memory(const MemoryRequest& request) {
    if (!request.is_core() || request.has_term("ldlat")) return;
    if (request.has_event("mem-loads"))
      request.add({loads, "ldlat-loads", fmt::format("{}/mem-loads/", request.pmu())});
    if (request.has_event("mem-stores"))
      request.add({stores, "ldlat-stores", fmt::format("{}/mem-stores/", request.pmu())});
  }
};

struct Amd {
  static void describe_memory(const MemoryRequest& request) {
    if (request.pmu() != "ibs_op") return;
    // From Linux 6.14 the kernel can filter for IBS, which cannot leave out anything itself.
    const auto* terms = request.has_term("swfilt") ? "swfilt=1" : "";
    request.add({loads | stores, "mem-ldst", fmt::format("ibs_op/{}/", terms)});
  }
};

struct Arm {
  static void describe_memory(const MemoryRequest& request) {
    if (request.pmu() != "arm_spe_0") return;  // A recording holds only one trace.
    add(request, loads, "spe-load");
    add(request, stores, "spe-store");
    add(request, loads | stores, "spe-ldst");
  }

  static void add(const MemoryRequest& request, std::uint32_t flags, const char* name) {
    const bool has_loads = (flags & loads) != 0;
    const std::uint32_t least = request.least_latency().value_or(usual_least_latency);
    request.add(
        {flags, name,
         fmt::format("{}/ts_enable=1{}{}{}/", request.pmu(), has_loads ? ",load_filter=1" : "",
                     (flags & stores) != 0 ? ",store_filter=1" : "",
                     has_loads ? fmt::format(",min_latency={}", least) : ""),
         has_loads});
  }
};

}  // namespace

PERFHOST_PLUGIN(perfhost::pmu<Intel>("intel-memory", "Loads and stores through Intel's PEBS", ".*"),
                perfhost::pmu<Power>("power-memory",
                                     "Loads and stores through POWER's marked events", ".*"),
                perfhost::pmu<Amd>("amd-memory", "Loads and stores through AMD's IBS", ".*"),
                perfhost::pmu<Arm>("arm-memory", "Loads and stores through Arm's SPE", ".*"))
