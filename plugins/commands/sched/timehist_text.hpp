#pragma once

#include "text.hpp"
#include "timehist.hpp"

namespace perfhost::sched {

constexpr int task_width = 30;

// "name[tid/pid]", or "name[tid]" for the main thread.
std::string describe(const Task& task);

class TimehistLines {
 public:
  TimehistLines(const Events& events, const TimehistSettings& settings, Text& text)
      : events_(events), settings_(settings), text_(text) {}

  void add_heading();
  void add_switch(const SchedEvent& event, std::uint64_t time, const Stay& stay);
  void add_wakeup(const SchedEvent& event);
  void add_migration(const SchedEvent& event);

 private:
  void add_start(const SchedEvent& event, std::uint64_t time, char mark);
  const std::string& stack_text(std::uint32_t stack);

  const Events& events_;
  const TimehistSettings& settings_;
  Text& text_;
  std::unordered_map<std::uint32_t, std::string> stacks_;
};

void add_summary(Text& text, const History& history, const std::deque<Task>& tasks,
                 const TimehistSettings& settings);

}  // namespace perfhost::sched
