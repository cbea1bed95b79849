#include "engine/perfdata/format.hpp"

#include <array>

namespace perfhost::perfdata {

std::string_view record_type_name(std::uint32_t type) {
  static constexpr auto kernel_types = std::to_array<std::string_view>({"",
                                                                        "MMAP",
                                                                        "LOST",
                                                                        "COMM",
                                                                        "EXIT",
                                                                        "THROTTLE",
                                                                        "UNTHROTTLE",
                                                                        "FORK",
                                                                        "READ",
                                                                        "SAMPLE",
                                                                        "MMAP2",
                                                                        "AUX",
                                                                        "ITRACE_START",
                                                                        "LOST_SAMPLES",
                                                                        "SWITCH",
                                                                        "SWITCH_CPU_WIDE",
                                                                        "NAMESPACES",
                                                                        "KSYMBOL",
                                                                        "BPF_EVENT",
                                                                        "CGROUP",
                                                                        "TEXT_POKE",
                                                                        "AUX_OUTPUT_HW_ID",
                                                                        "CALLCHAIN_DEFERRED"});
  static constexpr auto tool_types = std::to_array<std::string_view>(
      {"ATTR",      "EVENT_TYPE",    "TRACING_DATA", "BUILD_ID",       "FINISHED_ROUND",
       "ID_INDEX",  "AUXTRACE_INFO", "AUXTRACE",     "AUXTRACE_ERROR", "THREAD_MAP",
       "CPU_MAP",   "STAT_CONFIG",   "STAT",         "STAT_ROUND",     "EVENT_UPDATE",
       "TIME_CONV", "FEATURE",       "COMPRESSED",   "FINISHED_INIT",  "COMPRESSED2"});
  if (type < kernel_types.size()) return kernel_types[type];
  const std::uint32_t index = type - first_tool_record;
  return index < tool_types.size() ? tool_types[index] : "";
}

}  // namespace perfhost::perfdata
