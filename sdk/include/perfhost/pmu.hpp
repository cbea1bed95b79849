// The C++ side of pmu.h. A source of events is a class with one or more of these members:
//
//   static void describe(const perfhost::PmuRequest&);
//   static void describe_memory(const perfhost::MemoryRequest&);
//   static void encode(std::string_view cpu_id, const char* event, perf_event_attr&);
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

struct MemoryEvent {
  std::uint32_t flags;
  std::string name;
  std::string event;
  bool has_threshold = false;
};

class MemoryRequest {
 public:
  explicit MemoryRequest(const perfhost_memory_request* request) : request_(received(request)) {}

  std::string_view pmu() const { return request_.pmu; }
  bool is_core() const { return request_.is_core != 0; }
  std::string_view cpu_id() const { return request_.cpu_id; }
  bool has_event(const char* name) const { return request_.has_event(request_.self, name) != 0; }
  bool has_term(const char* name) const { return request_.has_term(request_.self, name) != 0; }

  std::optional<std::uint32_t> least_latency() const {
    return request_.has_least_latency != 0 ? std::optional(request_.least_latency) : std::nullopt;
  }

  void add(const MemoryEvent& event) const {
    const perfhost_memory_event flat{sizeof(flat), event.flags, event.name.c_str(),
                                     event.event.c_str(), event.has_threshold ? 1U : 0U};
    request_.add(request_.self, &flat);
  }

 private:
  perfhost_memory_request request_;
};

// `cpus` is the pattern of the CPU ids that it is loaded for.
template <typename Source>
constexpr Provider<perfhost_pmu> pmu(std::string_view name, std::string_view summary,
                                     std::string_view cpus = {}) {
  auto table = sized<perfhost_pmu>();
  if constexpr (requires { &Source::describe; }) {
    table.describe = [](const perfhost_pmu_request* request) {
      return guarded([&] { Source::describe(PmuRequest(request)); });
    };
  } else {
    static_assert(requires { &Source::describe_memory; }, "it describes nothing");
    table.describe = [](const perfhost_pmu_request* /*request*/) { return perfhost_status{}; };
  }
  if constexpr (requires { &Source::describe_memory; }) {
    table.describe_memory = [](const perfhost_memory_request* request) {
      return guarded([&] { Source::describe_memory(MemoryRequest(request)); });
    };
  }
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
