#pragma once

#include "support/custom_recording.hpp"
#include "support/trace_formats.hpp"

namespace perfhost::test {

// A recording of the scheduler's tracepoints, whose ids are their positions here.
class TracedRecording : public CustomRecording {
 public:
  enum Event : std::uint8_t { context_switch, waking, wakeup, runtime, migration, fork };

  explicit TracedRecording(const std::vector<Event>& recorded) : recorded_(recorded) {
    const FormatField comm{"char comm[16]", 16};
    const FormatField pid{"pid_t pid", 4, true};
    const std::string task = R"("comm=%s pid=%d", REC->comm, REC->pid)";
    const std::vector<std::string> names = {"sched_switch",       "sched_waking",
                                            "sched_wakeup",       "sched_stat_runtime",
                                            "sched_migrate_task", "sched_process_fork"};
    const std::vector<std::string> formats = {
        format_text(names[0], 0,
                    {{"char prev_comm[16]", 16},
                     {"pid_t prev_pid", 4, true},
                     {"long prev_state", 8, true},
                     {"char next_comm[16]", 16},
                     {"pid_t next_pid", 4, true}},
                    R"("prev_comm=%s prev_state=%s ==> next_pid=%d", REC->prev_comm, )"
                    R"(__print_symbolic(REC->prev_state, { 0, "R" }, { 1, "S" }), REC->next_pid)"),
        format_text(names[1], 1, {comm, pid}, task),
        format_text(names[2], 2, {comm, pid}, task),
        format_text(names[3], 3, {comm, pid, {"u64 runtime", 8}}, task),
        format_text(names[4], 4, {comm, pid, {"int orig_cpu", 4}, {"int dest_cpu", 4}}, task),
        format_text(names[5], 5, {{"char child_comm[16]", 16}, {"pid_t child_pid", 4}}, "\"\"")};
    for (const Event each : recorded) {
      event("sched:" + names[each], {.type = PERF_TYPE_TRACEPOINT,
                                     .config = each,
                                     .sample_period = 1,
                                     .sample_type = PERF_SAMPLE_CPU | PERF_SAMPLE_RAW});
    }
    feature(1, encoder_.tracing_data("sched", formats));
  }

  struct Task {
    std::string name;
    int tid;
  };

  // Times are in milliseconds after the first second.
  void add_switch(int time, int cpu, const Task& from, int state, const Task& to) {
    add(context_switch, time, cpu, from, bytes_of(from) + encoder_.number(state, 8) + bytes_of(to));
  }
  void add_about(Event kind, int time, int cpu, const Task& current, const Task& subject,
                 std::int64_t more = 0) {
    add(kind, time, cpu, current, bytes_of(subject) + encoder_.number(more, 8));
  }

  void add(Event kind, int time, int cpu, const Task& current, const std::string& fields) {
    const auto index =
        static_cast<std::uint64_t>(std::ranges::find(recorded_, kind) - recorded_.begin());
    auto payload = encoder_.common(kind, current.tid) + fields;
    payload.resize((payload.size() + 11) / 8 * 8 - 4);
    const auto tid = static_cast<std::uint64_t>(current.tid);
    record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL,
           words({100 + index, 0x10, pair(tid, tid),
                  static_cast<std::uint64_t>(1000 + time) * 1'000'000,
                  static_cast<std::uint64_t>(cpu)}) +
               encoder_.number(std::ssize(payload), 4) + payload);
  }

 private:
  std::string bytes_of(const Task& task) const {
    return TraceEncoder::text(task.name, 16) + encoder_.number(task.tid, 4);
  }

  std::vector<Event> recorded_;
  TraceEncoder encoder_;
};

}  // namespace perfhost::test
