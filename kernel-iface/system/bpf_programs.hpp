#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace perfhost::kernel {

struct BpfFunction {
  std::uint64_t start;
  std::uint32_t length;
  std::string name;  // As kallsyms has it.
  std::string code;  // Empty unless it was asked for.
};

// The compiled functions of the BPF programs that are loaded. Only root gets any. kallsyms lists
// them too, but takes a thousand times as long.
std::vector<BpfFunction> list_bpf_functions(bool with_code = false);

// Sets an entry of a map whose keys are numbers. Throws std::system_error.
void set_bpf_entry(int map, const void* key, const void* value);

}  // namespace perfhost::kernel
