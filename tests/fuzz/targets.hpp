// A target for each parser that is ours. libFuzzer drives them, and so does a seeded test.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace perfhost::fuzz {

using Seeds = std::vector<std::string>;

struct Target {
  const char* name;
  // Whether the input was accepted. A refusal is no finding: a crash or a broken promise is.
  bool (*parse)(std::string_view input);
  Seeds (*seeds)();
};

std::span<const Target> targets();

bool read_machine_code(std::string_view input);
Seeds machine_code_seeds();
bool parse_ftrace_text(std::string_view input);
Seeds ftrace_text_seeds();
bool parse_store_selection(std::string_view input);
Seeds store_selection_seeds();
bool read_eh_frame(std::string_view input);
Seeds eh_frame_seeds();
bool parse_go_table(std::string_view input);
Seeds go_table_seeds();
bool parse_window_file(std::string_view input);
Seeds window_file_seeds();
bool parse_cgroup_list(std::string_view input);
Seeds cgroup_list_seeds();
bool parse_loaded_image(std::string_view input);
Seeds loaded_image_seeds();
bool parse_clickhouse_url(std::string_view input);
Seeds clickhouse_url_seeds();
bool parse_row_binary(std::string_view input);
Seeds row_binary_seeds();
bool parse_bpf_programs(std::string_view input);
Seeds bpf_program_seeds();
bool parse_module(std::string_view input);
Seeds module_seeds();
bool parse_tool_line(std::string_view input);
Seeds tool_line_seeds();
bool read_java_memory(std::string_view input);
Seeds java_memory_seeds();
bool read_python_memory(std::string_view input);
Seeds python_memory_seeds();
bool parse_python_source(std::string_view input);
Seeds python_source_seeds();
bool read_node_memory(std::string_view input);
Seeds node_memory_seeds();
bool read_spe_trace(std::string_view input);
Seeds spe_trace_seeds();

Seeds recording_seeds();
Seeds event_seeds();
Seeds formula_seeds();
Seeds perfconfig_seeds();
Seeds perf_map_seeds();
Seeds jit_dump_seeds();
Seeds jit_log_seeds();
Seeds carried_feature_seeds();
Seeds manifest_seeds();
Seeds embedded_seeds();
Seeds line_table_seeds();
Seeds part_file_seeds();
Seeds perfmon_seeds();
Seeds pprof_seeds();
Seeds folded_seeds();
Seeds simpleperf_seeds();

}  // namespace perfhost::fuzz
