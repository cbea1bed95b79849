#include "engine/capture/sample/existing_state.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/mman.h>

#include <algorithm>

#include "abi/sample_layout.hpp"
#include "engine/base/executor.hpp"
#include "engine/capture/output/moved_text.hpp"
#include "system/bpf_programs.hpp"
#include "system/mounts.hpp"
#include "system/processes.hpp"

namespace perfhost::capture {
namespace {

bool has_timed_out(std::string_view records) {
  bool is_marked = false;
  kernel::for_each_record(records, [&](kernel::Record record) {
    is_marked = is_marked || (record.misc() & PERF_RECORD_MISC_PROC_MAP_PARSE_TIMEOUT) != 0;
  });
  return is_marked;
}

}  // namespace

ExistingState::ExistingState(const kernel::Machine& machine, std::span<const events::Event> events,
                             std::uint64_t time, const Synthesis& synthesis)
    : machine_(machine), synthesis_(synthesis) {
  const auto& first = events.front().attributes;
  kernel::ByteWriter trailer;
  if ((first.sample_type & PERF_SAMPLE_TID) != 0) trailer.u64(0);
  if ((first.sample_type & PERF_SAMPLE_TIME) != 0) trailer.u64(time);
  trailer_ = trailer.bytes();
  trailer_.resize(kernel::SampleLayout(first).trailer_size());
  for (const auto& event : events) {
    with_kernel_symbols_ = with_kernel_symbols_ || !event.attributes.exclude_kernel;
    with_data_mappings_ = with_data_mappings_ || event.attributes.mmap_data;
    with_namespaces_ = with_namespaces_ || event.attributes.namespaces;
    with_cgroups_ = with_cgroups_ || event.attributes.cgroup;
  }
}

std::string ExistingState::make_record(std::uint32_t type, int misc,
                                       const std::string& body) const {
  return kernel::make_record(type, static_cast<std::uint16_t>(misc), body + trailer_);
}

std::string ExistingState::describe_kernel() const {
  std::string records;
  const auto add = [&](const std::string& path, std::uint64_t start, std::uint64_t length,
                       std::uint64_t offset) {
    const kernel::MappingRecord mapping{
        .pid = -1, .start = start, .length = length, .file_offset = offset, .path = path};
    records += make_record(PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, mapping.mmap_body());
  };
  const auto modules = machine_.modules();
  auto [reference, start, size] = machine_.kernel_text();
  if (start != 0 && size == 0) {
    const auto above = std::ranges::upper_bound(modules, start, {}, &kernel::Module::start);
    size = (above != modules.end() ? above->start : UINT64_MAX) - start;
  }
  add(std::string(kernel::kernel_name) + reference, start, start != 0 ? size : 0, start);
  for (const auto& module : modules) {
    if (module.start != 0) add("[" + module.name + "]", module.start, module.size, 0);
  }
  if (!with_kernel_symbols_ || !synthesis_.bpf_programs) return records;
  for (const auto& function : kernel::list_bpf_functions()) {
    const kernel::KernelSymbolRecord symbol{function.start, function.length, false, function.name};
    records += make_record(PERF_RECORD_KSYMBOL, 0, symbol.body(PERF_RECORD_KSYMBOL_TYPE_BPF));
  }
  return records;
}

std::string ExistingState::describe_kernel_symbols(std::span<const std::string> bodies) const {
  std::string records;
  for (const auto& body : bodies) records += make_record(PERF_RECORD_KSYMBOL, 0, body);
  return records;
}

std::string ExistingState::describe_guests(std::span<const std::string> mappings) const {
  std::string records;
  for (const auto& body : mappings)
    records += make_record(PERF_RECORD_MMAP, PERF_RECORD_MISC_GUEST_KERNEL, body);
  return records;
}

std::string ExistingState::describe_cgroups() const {
  std::string records;
  if (!with_cgroups_ || !synthesis_.cgroups) return records;
  for (const auto& [id, path] : kernel::list_cgroups(machine_)) {
    records += make_record(PERF_RECORD_CGROUP, 0, kernel::ByteWriter().u64(id).text(path).bytes());
  }
  return records;
}

std::string ExistingState::describe_name(int pid, int tid, std::string_view name) const {
  auto records = make_record(PERF_RECORD_COMM, 0, kernel::NameRecord{pid, tid, name}.body());
  if (with_namespaces_)
    records +=
        make_record(PERF_RECORD_NAMESPACES, 0, kernel::describe_namespaces(machine_, pid, tid));
  return records;
}

std::string ExistingState::describe_unknown_mappings(int pid) const {
  const kernel::MappingRecord all{.pid = pid,
                                  .tid = pid,
                                  .length = std::uint64_t{1} << 63,
                                  .protection = PROT_READ | PROT_EXEC,
                                  .flags = MAP_PRIVATE,
                                  .path = perfdata::unknown_mappings};
  return make_record(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, all.mmap2_body());
}

std::string ExistingState::describe_mappings(int pid, int tid) const {
  MovedText moved(machine_, pid, tid, synthesis_.map_timeout);
  const int misc = PERF_RECORD_MISC_USER |
                   (moved.has_all_mappings() ? 0 : PERF_RECORD_MISC_PROC_MAP_PARSE_TIMEOUT);
  std::string records;
  const auto add = [&](const kernel::MappingRecord& mapping) {
    const bool is_code = (mapping.protection & PROT_EXEC) != 0;
    if (!is_code && !with_data_mappings_) return;
    records += make_record(PERF_RECORD_MMAP2, misc | (is_code ? 0 : PERF_RECORD_MISC_MMAP_DATA),
                           mapping.mmap2_body());
  };
  for (const auto& mapping : moved.mappings()) {
    const auto text =
        (mapping.protection & PROT_EXEC) != 0 ? moved.original_of(mapping) : std::nullopt;
    if (!text || text->length != mapping.length) add(mapping);
    if (text) add(*text);
  }
  return records;
}

std::string ExistingState::describe_process(int pid, std::span<const int> tids) const {
  std::string names;
  std::string mappings;
  for (const int tid : tids) {
    const auto status = kernel::task_status(machine_, tid);
    if (!status) continue;
    names += describe_name(pid, tid, status->name);
    // A main thread that has ended shows no mappings, but the others still do.
    if (!mappings.empty() || !synthesis_.mappings) continue;
    mappings = describe_mappings(pid, tid);
  }
  return names + mappings;
}

void ExistingState::describe_processes(std::span<const int> pids,
                                       const std::function<void(const std::string&)>& take,
                                       const Warn& warn) const {
  if (!synthesis_.tasks) return;
  const std::size_t step = synthesis_.threads == 1 ? 1 : 4 * synthesis_.threads;
  Executor executor(synthesis_.threads - 1);
  std::vector<int> cut;
  for (std::size_t first = 0; first < pids.size(); first += step) {
    std::vector<std::string> described(std::min(step, pids.size() - first));
    executor.for_each_index(described.size(), [&](std::size_t index) {
      const int pid = pids[first + index];
      described[index] = describe_process(pid, kernel::list_threads(machine_, pid));
    });
    for (std::size_t index = 0; index < described.size(); ++index) {
      if (has_timed_out(described[index])) cut.push_back(pids[first + index]);
      take(described[index]);
    }
  }
  if (cut.empty()) return;
  warn(
      fmt::format("--proc-map-timeout cut short the mappings of process {}, so code may lack names",
                  fmt::join(cut, ", ")));
}

}  // namespace perfhost::capture
