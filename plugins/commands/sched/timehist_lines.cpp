#include "timehist_text.hpp"

namespace perfhost::sched {
namespace {

constexpr int times_width = 34;

// Every stack of a switch ends in these.
bool is_scheduler(std::string_view function) {
  return function == "schedule" || function == "__schedule" || function == "preempt_schedule";
}

}  // namespace

std::string describe(const Task& task) {
  if (task.is_idle()) return task.name;
  return task.tid == task.pid ? fmt::format("{}[{}]", task.name, task.tid)
                              : fmt::format("{}[{}/{}]", task.name, task.tid, task.pid);
}

void TimehistLines::add_heading() {
  std::string digits;
  for (std::int32_t cpu = 0; cpu <= events_.cpu_count(); ++cpu)
    digits += fmt::format("{:x}", cpu % 16);
  const auto add = [&](std::string_view start, const std::string& visual, std::string_view task,
                       std::string_view priority, std::string_view times, std::string_view state) {
    text_.add("{:23}{} {:{}}  {}{}{}\n", start, settings_.cpu_visual ? " " + visual + " " : "",
              task, task_width, settings_.shows_priority ? fmt::format("{:10}", priority) : "",
              times, settings_.states ? state : "");
  };
  add("           time    cpu", digits, "task name", "prio", "wait time  sch delay   run time",
      "  state");
  add("", std::string(digits.size(), ' '), "[tid/pid]", "", "   (msec)     (msec)     (msec)",
      "       ");
  add("--------------- ------", std::string(digits.size(), '-'), std::string(task_width, '-'),
      "--------", "---------  ---------  ---------", "  -----");
}

void TimehistLines::add_start(const SchedEvent& event, std::uint64_t time, char mark) {
  text_.add_seconds(time, 15);
  text_.add(" [{:04}] ", event.cpu);
  if (settings_.cpu_visual) {
    // perf sets the line of a migration one column further in, and its task two.
    const int indent = event.kind == Kind::migration ? 1 : 0;
    text_.add(" {:>{}}{:{}}", mark, event.cpu + 1 + indent, "",
              events_.cpu_count() - event.cpu + 1 + indent);
  }
  const bool leaves_idle = event.kind == Kind::context_switch && event.current.is_idle();
  text_.add(" {:{}} ", leaves_idle ? "<idle>" : describe(event.current), task_width);
  if (!settings_.shows_priority) return;
  const auto priority = event.current.priority;
  text_.add(" {:8} ",
            event.kind == Kind::context_switch && priority ? fmt::to_string(*priority) : "");
}

void TimehistLines::add_switch(const SchedEvent& event, std::uint64_t time, const Stay& stay) {
  const bool is_idle = event.current.is_idle();
  add_start(event, time, is_idle ? 'i' : 's');
  for (const std::uint64_t each : {stay.wait(), stay.delay, stay.run})
    text_.add_milliseconds(each, 10);
  if (settings_.states) text_.add(" {:>5} ", is_idle ? 'I' : letter_of(event.state));
  if (settings_.next_task) {
    const auto next = fmt::format("next: {}[{}]", event.subject_name, event.subject.tid);
    text_.add(" {:{}}", next, task_width);
  } else if (settings_.wakeups) {
    text_.add("  {:{}}", "", task_width);
  }
  if (!is_idle && settings_.stacks && events_.has_stacks()) text_.add(stack_text(event.stack));
  text_.end_line();
}

void TimehistLines::add_wakeup(const SchedEvent& event) {
  add_start(event, event.time, ' ');
  text_.add("{:{}}awakened: {}", "", times_width, describe(event.subject));
  text_.end_line();
}

void TimehistLines::add_migration(const SchedEvent& event) {
  add_start(event, event.time, 'm');
  text_.add("{:{}}migrated: {} cpu {} => {}", "", times_width, describe(event.subject),
            event.from_cpu, event.to_cpu);
  text_.end_line();
}

const std::string& TimehistLines::stack_text(std::uint32_t stack) {
  const auto [entry, is_new] = stacks_.try_emplace(stack, "  ");
  const auto& profile = events_.profile();
  for (std::uint32_t shown = 0;
       is_new && stack != PERFHOST_NO_STACK && shown < settings_.most_frames;) {
    const auto frame = profile.frame(stack);
    const auto name = profile.symbol(profile.location(frame.location).symbol).name;
    if (!is_scheduler(name)) entry->second.append(shown++ == 0 ? " " : " <- ").append(name);
    stack = frame.caller;
  }
  return entry->second;
}

}  // namespace perfhost::sched
