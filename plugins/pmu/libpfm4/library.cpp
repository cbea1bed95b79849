#include "library.hpp"

#include <fmt/format.h>
#include <perfmon/pfmlib_perf_event.h>

#include <cstdlib>
#include <perfhost/plugin.hpp>

#include "cpus.hpp"

namespace perfhost::pfm {
namespace {

// Setting this is the only way to give libpfm another CPU. One that the user set is respected.
constexpr auto forced_pmu = "LIBPFM_FORCE_PMU";

void add_event(const char* pmu, int index, std::vector<Event>& events) {
  auto event = sized<pfm_event_info_t>();
  if (pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS) return;
  const auto name = fmt::format("{}::{}", pmu, event.name);
  events.push_back({name, event.desc, event.is_precise != 0});
  for (int number = 0; number < event.nattrs; ++number) {
    auto mask = sized<pfm_event_attr_info_t>();
    if (pfm_get_event_attr_info(index, number, PFM_OS_NONE, &mask) == PFM_SUCCESS &&
        mask.type == PFM_ATTR_UMASK) {
      events.push_back({name + ':' + mask.name, mask.desc, mask.is_precise != 0});
    }
  }
}

}  // namespace

Library::Library(std::string_view cpu_id) : cpu_id_(cpu_id) {
  if (std::getenv(forced_pmu) != nullptr || is_this_machine(cpu_id)) {
    is_ready_ = pfm_initialize() == PFM_SUCCESS;
  } else if (const char* pmu = core_pmu_of(cpu_id)) {
    setenv(forced_pmu, pmu, 1);
    is_ready_ = pfm_initialize() == PFM_SUCCESS;
    unsetenv(forced_pmu);  // A workload must not inherit it.
  }
}

const Library& Library::for_cpu(std::string_view cpu_id) {
  static const Library library(cpu_id);
  if (cpu_id == library.cpu_id_) return library;
  throw Error(fmt::format("libpfm4 is set up for CPU {}, and cannot change to {}", library.cpu_id_,
                          cpu_id));
}

std::vector<Event> Library::events() const {
  std::vector<Event> events;
  for (int number = 0; is_ready_ && number < PFM_PMU_MAX; ++number) {
    auto pmu = sized<pfm_pmu_info_t>();
    if (pfm_get_pmu_info(static_cast<pfm_pmu_t>(number), &pmu) != PFM_SUCCESS) continue;
    // The generic PMU repeats the kernel's own events and tracepoints.
    if (pmu.type == PFM_PMU_TYPE_OS_GENERIC || pmu.is_present == 0) continue;
    for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index)) {
      add_event(pmu.name, index, events);
    }
  }
  return events;
}

void Library::encode(const char* event, perf_event_attr& attributes) const {
  if (!is_ready_) throw Error(fmt::format("libpfm4 has no events for CPU {}", cpu_id_));
  auto request = sized<pfm_perf_encode_arg_t>();
  request.attr = &attributes;
  const int status =
      pfm_get_os_event_encoding(event, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &request);
  if (status != PFM_SUCCESS) {
    throw Error(fmt::format("libpfm4 event '{}': {}", event, pfm_strerror(status)));
  }
}

}  // namespace perfhost::pfm
