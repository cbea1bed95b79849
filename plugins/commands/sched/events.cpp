#include "events.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <array>
#include <bit>

namespace perfhost::sched {
namespace {

constexpr std::int32_t most_cpus = 1 << 14;

struct Description {
  std::string_view name;
  Kind kind;
  std::string_view fields;  // The current task, the subject and its name, and then any others.
};

constexpr auto descriptions = std::to_array<Description>({
    {"sched_switch", Kind::context_switch, "prev_pid,next_pid,next_comm,prev_state,prev_comm"},
    {"sched_waking", Kind::waking, "common_pid,pid,comm"},
    {"sched_wakeup", Kind::wakeup, "common_pid,pid,comm"},
    {"sched_wakeup_new", Kind::first_wakeup, "common_pid,pid,comm"},
    {"sched_stat_runtime", Kind::runtime, "common_pid,pid,comm,runtime"},
    {"sched_migrate_task", Kind::migration, "common_pid,pid,comm,orig_cpu,dest_cpu"},
    {"sched_process_fork", Kind::fork, "common_pid,child_pid,child_comm"},
});

// "sched:sched_switch/call-graph=fp/" and "sched:sched_switch:k" give "sched_switch".
std::string_view bare_name(std::string_view name) {
  if (!name.starts_with("sched:")) return {};
  name.remove_prefix(name.find(':') + 1);
  return name.substr(0, name.find_first_of(":/"));
}

}  // namespace

char letter_of(std::uint64_t state) {
  // A higher bit marks a task that was preempted inside the kernel.
  constexpr std::string_view letters = "SDTtXZPIR";
  return letters[static_cast<std::size_t>(std::countr_zero(static_cast<std::uint8_t>(state)))];
}

Events::Events(const Host& host, const TraceSource& source, const NameSources& names)
    : recording_(host, source.path, {.force = source.force, .names = names, .inlines = false}),
      profile_(recording_.profile()),
      tasks_(profile_) {
  bool lacks_formats = false;
  for (std::uint32_t id = 0; id < profile_.event_count(); ++id) {
    const auto event = profile_.event(id);
    if (event.type == PERF_TYPE_TRACEPOINT && event.field_count == 0) lacks_formats = true;
    if (layouts_.emplace_back(layout_of(event)).kind == Kind::context_switch)
      has_stacks_ = (event.sample_type & PERF_SAMPLE_CALLCHAIN) != 0;
  }
  if (!has(Kind::context_switch)) {
    throw Error(fmt::format(
        "{} {}", profile_.fact("path"),
        lacks_formats ? "lacks the formats of its tracepoints: was it cut short?"
                      : "has no sched:sched_switch: make it with 'perfhost sched record'"));
  }
  while (cpu_count_ < most_cpus && profile_.cpu(cpu_count_).core != -1) ++cpu_count_;
}

Events::Layout Events::layout_of(const Event& event) const {
  const auto* description =
      std::ranges::find(descriptions, bare_name(event.name), &Description::name);
  if (description == descriptions.end()) return {};
  constexpr std::uint64_t needed = PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW;
  if ((event.sample_type & needed) != needed)
    throw Error(fmt::format("the samples of {} lack their time, CPU or payload", event.name));
  Layout layout{description->kind};
  const auto fields = profile_.fields(event.id);
  for (const auto& name : split_list(description->fields)) {
    const auto field = std::ranges::find(fields, name, &EventField::name);
    if (field == fields.end())
      throw Error(fmt::format("the recording describes no field '{}' of {}", name, event.name));
    layout.fields.push_back(field->index);
  }
  for (const auto& field : fields) {
    if (field.name == "prev_prio") layout.current_priority = field.index;
    if (field.name == "next_prio" || field.name == "prio") layout.subject_priority = field.index;
  }
  return layout;
}

bool Events::has_priorities() const {
  return std::ranges::any_of(layouts_,
                             [](const auto& each) { return each.current_priority.has_value(); });
}

bool Events::has(Kind kind) const { return std::ranges::count(layouts_, kind, &Layout::kind) != 0; }

const std::deque<Task>& Events::read(const std::function<void(const SchedEvent&)>& visit) {
  while (const auto samples = recording_.read()) {
    tasks_.learn_threads(*samples);
    for (const auto sample : *samples) decode(sample, visit);
  }
  return tasks_.conclude();
}

void Events::decode(const Sample& sample, const std::function<void(const SchedEvent&)>& visit) {
  if (sample.event >= layouts_.size() || layouts_[sample.event].kind == Kind::other) return;
  if (sample.cpu < 0 || sample.cpu >= most_cpus)
    throw Error(
        fmt::format("a sample is of CPU {}, and the last is {}", sample.cpu, most_cpus - 1));
  cpu_count_ = std::max(cpu_count_, sample.cpu + 1);
  const auto& layout = layouts_[sample.event];
  const auto field = [&](std::size_t at) {
    return profile_.field_value(sample, layout.fields[at]);
  };
  const auto number = [&](std::size_t at) { return static_cast<std::int32_t>(field(at).integer); };

  if (layout.kind == Kind::fork) tasks_.forget(number(1));
  auto& current = tasks_.running(number(0), sample.thread);
  const auto name = field(2).bytes;
  auto& subject = tasks_.named(number(1), name);
  const auto read_priority = [&](Task& task, std::optional<std::uint32_t> index) {
    if (index)
      task.priority = static_cast<std::int32_t>(profile_.field_value(sample, *index).integer);
  };
  read_priority(current, layout.current_priority);
  read_priority(subject, layout.subject_priority);
  SchedEvent event{layout.kind, sample.time, sample.cpu, sample.stack, current, subject, name};
  if (layout.kind == Kind::context_switch) {
    event.state = field(3).integer;
    if (current.thread != sample.thread) tasks_.named(current.tid, field(4).bytes);
    current.has_ended = letter_of(event.state) == 'X' || letter_of(event.state) == 'Z';
  } else if (layout.kind == Kind::runtime) {
    event.runtime = field(3).integer;
  } else if (layout.kind == Kind::migration) {
    event.from_cpu = number(3);
    event.to_cpu = number(4);
  } else if (layout.kind == Kind::fork) {
    subject.parent_tid = current.tid;
  }
  visit(event);
}

}  // namespace perfhost::sched
