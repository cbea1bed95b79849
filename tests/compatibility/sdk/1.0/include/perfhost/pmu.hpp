// The C++ side of pmu.h. A source of events is a class with these members:
//
//   static void describe(const perfhost::PmuRequest&);
//   static void encode(std::string_view cpu_id, const char* event, perf_event_attr&);  // optional
#pragma once

#include <perfhost/pmu.h>

#include <perfhost/detail/attributes.hpp>
#include <perfhost/host.hpp>

namespace perfhost {

class PmuRequest {
 public:
  explicit PmuRequest(const perfhost_pmu_request* request) : request_(received(request)) {}

  Host host() const { return Host(request_.host); }
  std::string_view cpu_id() const { return request_.cpu_id; }
  std::string_view folder() const { return request_.folder != nullptr ? request_.folder : ""; }
  bool matches(const std::string& pattern) const {
    return request_.matches(request_.self, pattern.c_str()) != 0;
  }

  void add(perfhost_pmu_event event) const {
    event.size = sizeof(event);
    request_.add_event(request_.self, &event);
  }
  void add(perfhost_pmu_metric metric) const {
    metric.size = sizeof(metric);
    request_.add_metric(request_.self, &metric);
  }

 private:
  perfhost_pmu_request request_;
};

// `cpus` is the pattern of the CPU ids that it is loaded for.
template <typename Source>
constexpr Provider<perfhost_pmu> pmu(std::string_view name, std::string_view summary,
                                     std::string_view cpus = {}) {
  auto table = sized<perfhost_pmu>();
  table.describe = [](const perfhost_pmu_request* request) {
    return guarded([&] { Source::describe(PmuRequest(request)); });
  };
  if constexpr (requires { &Source::encode; }) {
    table.encode = [](const char* cpu_id, const char* event, void* attributes) {
      return guarded([&] {
        auto own = sized<perf_event_attr>();
        Source::encode(cpu_id, event, own);
        detail::copy_attributes(attributes, &own);
      });
    };
  }
  return {PERFHOST_PMU_1, name, summary, table, cpus};
}

}  // namespace perfhost
