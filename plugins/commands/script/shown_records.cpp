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

const model::Thread& RecordSubjects::follow(kernel::Record record,
                                              const kernel::Trailer& origin) {
  const std::uint32_t type = record.type();
  std::pair subject{origin.pid, origin.tid};
  if (type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT) {
    const auto task = kernel::TaskRecord::parse(record);
    if (type == PERF_RECORD_FORK) tasks_.fork(task, false);
    if (type == PERF_RECORD_EXIT) tasks_.exit(task);
    subject = {task.pid, task.tid};
  } else if (type == PERF_RECORD_COMM || type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 ||
             type == PERF_RECORD_NAMESPACES) {
    if (type == PERF_RECORD_COMM) tasks_.rename(kernel::NameRecord::parse(record));
    auto body = record.body();
    subject = {body.i32(), body.i32()};
  }
  return catalog_.threads[tasks_.task(subject.first, subject.second).thread];
}

}  // namespace perfhost::script
