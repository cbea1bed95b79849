#include "shown_records.hpp"

#include "engine/perfdata/format.hpp"

namespace perfhost::script {

void RecordChoice::declare(Options& options) {
  const auto add = [&](const std::string& kind, const std::string& what,
                       const std::vector<std::uint32_t>& types) {
    options.custom("show-" + kind + "-events", PERFHOST_VALUE_NONE, "", "Also print " + what,
                   [this, types](const Options::Use& use) {
                     for (const std::uint32_t type : types) types_.erase(type);
                     if (!use.negated) types_.insert(types.begin(), types.end());
                   });
  };
  add("mmap", "mappings", {PERF_RECORD_MMAP, PERF_RECORD_MMAP2});
  add("task", "forks, exits and new names", {PERF_RECORD_FORK, PERF_RECORD_EXIT, PERF_RECORD_COMM});
  add("switch", "context switches", {PERF_RECORD_SWITCH, PERF_RECORD_SWITCH_CPU_WIDE});
  add("namespace", "the namespaces of threads", {PERF_RECORD_NAMESPACES});
  add("cgroup", "new cgroups", {PERF_RECORD_CGROUP});
  add("lost", "where a buffer ran over", {PERF_RECORD_LOST});
  add("bpf", "BPF programs that come and go", {PERF_RECORD_KSYMBOL, PERF_RECORD_BPF_EVENT});
  add("text-poke", "changes to the kernel's code", {PERF_RECORD_TEXT_POKE});
  add("round", "the ends of rounds, and keep the file's order", {perfdata::finished_round_record});
}

model::Thread subject_of(const model::OtherRecord& other, const model::Catalog& catalog) {
  if (other.subject != no_id) return catalog.threads[other.subject];
  std::pair ids{other.origin.pid, other.origin.tid};
  const std::uint32_t type = other.record ? other.record->type() : 0;
  if (other.record && (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2)) {
    const auto mapping = kernel::MappingRecord::parse(*other.record);
    ids = {mapping.pid, mapping.tid};
  }
  return {ids.first, ids.second, ":" + std::to_string(ids.second)};
}

}  // namespace perfhost::script
