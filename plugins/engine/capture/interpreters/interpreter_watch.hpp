#pragma once

#include <condition_variable>
#include <deque>
#include <set>

#include "engine/capture/interpreters/interpreter_finder.hpp"
#include "engine/capture/interpreters/pauser.hpp"
#include "engine/capture/open/event_opener.hpp"
#include "engine/capture/sample/stack_copier.hpp"

namespace perfhost::capture {

// Sees interpreters start, and has their frames copied from then on: by BPF, or else in pauses.
class InterpreterWatch {
 public:
  struct Sampling {
    std::span<const events::EventRequest> events;
    std::span<const OpenedEvent> opened;
    const StackCopier* copier;  // May be null.
    Target target;
    UnwindingLink& link;
  };

  InterpreterWatch(const Host& host, const kernel::Machine& machine, const Sampling& sampling);

  // This one may be called only before the other two, which leave the work to another thread.
  void look_at_process(int pid);
  void look_soon_at(std::span<const int> pids);
  void play(kernel::Record record);
  // For the thread that plays. Programs have started lately, so others are likely to.
  bool expects_more() const { return Clock::now() - last_start_ < std::chrono::seconds(1); }

 private:
  using Clock = std::chrono::steady_clock;

  void run(const std::stop_token& stop);
  void look_at_mapping(const kernel::MappingRecord& mapping);
  void pause_for(const perf_event_attr& event, int pid, const Interpreter& interpreter);
  void attach_to_tracepoints(const StackCopier& copier);
  const perf_event_attr* event_to_pause_for() const;
  void note(const std::string& text);

  Host host_;
  const kernel::Machine& machine_;
  Sampling sampling_;
  std::optional<InterpreterFinder> finder_;
  Clock::time_point last_start_ = Clock::now();
  bool has_attached_ = false;
  std::set<std::pair<int, std::uint64_t>> recent_;  // Pids and programs: some are seen twice.

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<int> pids_;
  std::deque<std::string> mappings_;  // Their records.
  std::set<std::string> notes_;

  std::optional<Pauser> pauser_;
  std::jthread thread_;
};

}  // namespace perfhost::capture
