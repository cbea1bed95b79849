// Running processes, from procfs. Any of them may end at any moment, which is no error.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "abi/records.hpp"
#include "system/machine.hpp"

namespace perfhost::kernel {

struct TaskStatus {
  std::string name;
  std::int32_t pid = 0;
  bool has_ended = false;  // But it has not been waited for.
  std::uint32_t user = 0;
  std::int32_t parent = 0;
};

struct ThreadState {
  bool is_running = false;  // Or it waits for a CPU.
  std::int32_t parent = 0;
  // Both are 0 until an exec has loaded the program, and for one who may not read its memory.
  std::uint64_t start_code = 0;
  std::uint64_t start_stack = 0;
};

std::vector<int> list_processes(const Machine& machine);
std::vector<int> list_threads(const Machine& machine, int pid);
bool exists(const Machine& machine, int tid);
std::optional<TaskStatus> task_status(const Machine& machine, int tid);
std::optional<ThreadState> thread_state(const Machine& machine, int pid, int tid);
// In nanoseconds from 1970, and up to a tick too early. Nothing if all its threads have ended.
std::optional<std::int64_t> start_of_process(const Machine& machine, int pid);

// The folder that is "/" to a process, which may be in a container.
std::string root_of(const Machine& machine, int pid);
// Where a JIT in that process would write its names, in the process's own terms.
std::string perf_map_of(const Machine& machine, int pid);
// Paths that may lead to the file of a mapping even after it has been deleted.
std::vector<std::string> links_to(const Machine& machine, const MappingRecord& mapping);
bool is_memfd(std::string_view path);
// Paths of the descriptors that its process has of memfds with that name. Its user may follow them.
std::vector<std::string> descriptors_of_memfd(const Machine& machine, const MappingRecord& mapping);

std::string link_to_program(const Machine& machine, int tid);
// Where that starts in memory, or 0. `is_wide` says whether its addresses have 64 bits.
std::uint64_t entry_point_of(const Machine& machine, int tid, bool is_wide);
// Up to a page of a process's memory. Empty if we may not read it, or if it is not resident: a read
// would fault it in, and so could keep it from becoming part of a huge page.
std::string read_resident_page(const Machine& machine, int tid, std::uint64_t address);

bool is_another_users(const Machine& machine, int tid);
bool has_seccomp_filter();  // This process.

// The body of a NAMESPACES record.
std::string describe_namespaces(const Machine& machine, int pid, int tid);

// Visits the mappings of a process, as one of its threads shows them. False if reading them took
// longer than the limit, so that the last are left out.
bool for_each_mapping(const Machine& machine, int pid, int tid,
                      const std::function<void(const MappingRecord&)>& visit,
                      std::optional<std::chrono::milliseconds> limit = {});

}  // namespace perfhost::kernel
