#include <perfhost/pmu.hpp>

#include "library.hpp"

namespace perfhost::pfm {
namespace {

struct Source {
  static void describe(const PmuRequest& request) {
    constexpr std::uint32_t precise = PERFHOST_EVENT_PRECISE;
    for (const auto& event : Library::for_cpu(request.cpu_id()).events()) {
      request.add(perfhost_pmu_event{.flags = event.is_precise ? precise : 0,
                                     .name = event.name.c_str(),
                                     .summary = event.summary});
    }
  }

  static void encode(std::string_view cpu_id, const char* event, perf_event_attr& attributes) {
    Library::for_cpu(cpu_id).encode(event, attributes);
  }
};

}  // namespace
}  // namespace perfhost::pfm

PERFHOST_PLUGIN(perfhost::pmu<perfhost::pfm::Source>("libpfm4", "Events in the syntax of libpfm4"))
