// The numbers of the perf.data format that the kernel's headers do not give.
#pragma once

#include <cstdint>
#include <string_view>

namespace perfhost::perfdata {

// "PERFILE2" when stored little-endian. The first version is the text "PERFFILE" in either order.
constexpr std::uint64_t magic = 0x32454c4946524550;
constexpr std::string_view first_version_magic = "PERFFILE";

constexpr std::uint64_t pipe_header_size = 16;
constexpr std::uint64_t file_header_size = 104;
constexpr std::uint64_t featureless_header_size = 72;

struct Section {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

// Records that the recording tool writes. The kernel's types are all lower.
enum ToolRecord : std::uint32_t {
  first_tool_record = 64,
  attributes_record = 64,
  event_type_record = 65,
  tracing_data_record = 66,
  build_id_record = 67,
  finished_round_record = 68,
  id_index_record = 69,
  auxtrace_info_record = 70,
  auxtrace_record = 71,
  auxtrace_error_record = 72,
  thread_map_record = 73,
  cpu_map_record = 74,
  stat_config_record = 75,
  stat_record = 76,
  stat_round_record = 77,
  event_update_record = 78,
  time_conversion_record = 79,
  feature_record = 80,
  compressed_record = 81,
  finished_init_record = 82,
  compressed2_record = 83,
  simpleperf_event_ids_record = 32774,
};

enum EventUpdate : std::uint64_t {
  event_update_unit,
  event_update_scale,
  event_update_name,
  event_update_cpus
};

// The kernel's LOST records count records of every kind. In their misc field, our recorder says
// which kind they were.
constexpr std::uint16_t lost_only_samples = 1 << 15;
constexpr std::uint16_t lost_no_samples = 1 << 14;

// The path of a mapping over all of a process, which says that records of mappings were lost there.
constexpr std::string_view unknown_mappings = "[unknown]";

// Starts a copy of the features before the data, for a file that is never finished.
constexpr std::string_view early_features_magic = "PHEARLY1";

constexpr std::uint16_t build_id_has_size = 1 << 15;  // In the misc field of a build id record.

enum class Feature : std::uint32_t {
  tracing_data = 1,
  build_ids = 2,
  host_name = 3,
  os_release = 4,
  tool_version = 5,
  architecture = 6,
  cpu_counts = 7,
  cpu_description = 8,
  cpu_id = 9,
  total_memory = 10,
  command_line = 11,
  event_descriptions = 12,
  cpu_topology = 13,
  numa_topology = 14,
  branch_stack = 15,
  pmu_mappings = 16,
  groups = 17,
  auxtrace = 18,
  stat = 19,
  caches = 20,
  sample_times = 21,
  memory_topology = 22,
  directory_format = 24,
  bpf_programs = 25,
  bpf_types = 26,
  compression = 27,
  cpu_pmu_capabilities = 28,
  clock_reference = 29,
  hybrid_topology = 30,
  pmu_capabilities = 31,
  last_known = 31,

  simpleperf_files = 128,
  simpleperf_facts = 129,
  simpleperf_files2 = 132,

  // Our own. docs/internals/formats.md specifies them.
  embedded_symbols = 208,
  jit_log = 209,
};

constexpr std::size_t feature_bit_count = 256;

// As perf prints it, such as "MMAP2". Empty for a type that we do not know.
std::string_view record_type_name(std::uint32_t type);

}  // namespace perfhost::perfdata
