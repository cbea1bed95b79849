// What the PMU plugins know.
#pragma once

#include <map>
#include <perfhost/host.hpp>
#include <string>
#include <vector>

#include "engine/events/cpu_id.hpp"
#include "engine/events/event_request.hpp"

namespace perfhost::events {

// pmu.h in the SDK says what the fields of these two mean.
struct TableEvent {
  std::string name;
  std::string pmu;
  std::string terms;
  std::string topic;
  std::string summary;
  std::string description;
  std::string unit;
  double scale = 1;
  std::uint32_t flags = 0;
};

struct TableMetric {
  std::string name;
  std::string pmu;
  std::string formula;
  std::vector<std::string> groups;
  std::string summary;
  std::string description;
  std::string unit;
  double scale = 1;
  std::uint32_t flags = 0;
};

struct VendorTables {
  // By name in lower case. A name may be there once for each PMU.
  std::multimap<std::string, TableEvent> events;
  std::multimap<std::string, TableMetric> metrics;
  std::vector<std::string> sources;  // The names of the plugins and folders that had any.
  bool has_uncore = true;  // A server has ten times as many of those events as of its cores.

  // Adds what the folders, and the plugins that match, have for a CPU. If `core_pmu` is given, the
  // core events are that PMU's alone.
  void load(const Host& host, const CpuId& cpu, const std::string& core_pmu = "");
};

// The events that libpfm4 knows, in its own spelling. None if its plugin is not installed.
std::vector<TableEvent> list_pfm_events(const Host& host, const CpuId& cpu);

// A list of those, with groups in braces.
std::vector<EventRequest> parse_pfm_events(const Host& host, const CpuId& cpu,
                                           std::string_view list);

}  // namespace perfhost::events
