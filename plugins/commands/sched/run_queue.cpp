#include "run_queue.hpp"

#include <utility>

namespace perfhost::sched {

std::optional<std::uint64_t> RunQueue::add(const SchedEvent& event) {
  if (event.kind == Kind::context_switch) return add_switch(event);
  auto& task = slot(tracked_, event.subject.index);
  const bool is_off_cpu = task.state == State::asleep || task.state == State::left_after_wakeup;
  if (event.kind == Kind::waking) {
    if (is_off_cpu) task = {State::waiting, event.time};
    if (task.state == State::running) task.state = State::woken_early;
  } else if (event.kind == Kind::wakeup || event.kind == Kind::first_wakeup) {
    if (task.state == State::asleep) task.since = event.time;
    if (is_off_cpu) task.state = State::waiting;
    if (task.state == State::woken_early) task.state = State::running;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> RunQueue::add_switch(const SchedEvent& event) {
  auto& leaving = slot(tracked_, event.current.index);
  leaving = {letter_of(event.state) == 'R'         ? State::waiting
             : leaving.state == State::woken_early ? State::left_after_wakeup
                                                   : State::asleep,
             event.time};
  const auto [state, since] = std::exchange(slot(tracked_, event.subject.index), {State::running});
  const bool has_waited = state == State::waiting || state == State::left_after_wakeup;
  if (!has_waited || event.subject.is_idle() || since > event.time) return std::nullopt;
  return since;
}

}  // namespace perfhost::sched
