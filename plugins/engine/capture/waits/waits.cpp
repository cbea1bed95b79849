#include "engine/capture/waits/waits.hpp"

#include "engine/capture/waits/wait_plan.hpp"
#include "perf/clocks.hpp"
#include "system/processes.hpp"

namespace perfhost::capture {
namespace {

std::uint32_t index_of(std::string_view name, std::span<const events::Event> events) {
  const auto found = std::ranges::find(events, name, &events::Event::name);
  return found != events.end() ? static_cast<std::uint32_t>(found - events.begin()) : no_id;
}

std::string_view kernel_part_of(const kernel::Words& chain) {
  std::size_t count = 0;
  while (count < chain.size() && chain[count] != PERF_CONTEXT_USER) ++count;
  return chain.bytes().substr(0, 8 * count);
}

}  // namespace

Waits::Waits(const Setup& setup)
    : machine_(setup.machine),
      index_(setup.index),
      describer_(setup.describer),
      link_(setup.link),
      first_(setup.opened.front().attributes),
      covers_all_(setup.target.kind == Target::Kind::system),
      switch_event_(index_of(switch_event, setup.opened)),
      waking_event_(index_of(waking_event, setup.opened)),
      has_layout_of_first_(time_between_samples(first_) != 0 &&
                           setup.stored.front().attributes.sample_type ==
                               setup.stored.back().attributes.sample_type),
      samples_(setup.stored),
      times_(samples_, link_,
             {switch_event_ != no_id, covers_all_,
              switch_event_ == no_id && has_layout_of_first_ && first_.type == PERF_TYPE_SOFTWARE}),
      stacks_(machine_) {
  if (waking_event_ != no_id)
    unwound_waking_.emplace(without_stack_copy(setup.opened[waking_event_].attributes));
  if (covers_all_ || setup.target.kind == Target::Kind::workload) return;
  for (const auto thread : setup.target.threads) {
    // One that has ended has no memory.
    const auto state = kernel::thread_state(machine_, thread.pid, thread.tid);
    if (!state || state->start_code == 0) continue;
    times_.add(thread, !state->is_running, 0);
    if (state->is_running) running_at_first_.push_back(thread);
  }
}

void Waits::name_stranger(const kernel::SampleHead& head, std::string& out) {
  if (constexpr std::size_t most = 100'000; strangers_.size() == most) strangers_.clear();
  if (head.tid <= 0 || !strangers_.insert(head.tid).second) return;
  if (const auto status = kernel::task_status(machine_, head.tid))
    out += describer_.describe_name(head.pid, head.tid, status->name);
}

// Of a waker outside the target, only the kernel's frames are kept.
void Waits::play_waking(kernel::Record sample, const std::function<void(std::string&)>& rewrite,
                        std::string& out) {
  const auto& layout = index_.layout(waking_event_);
  const auto tail = layout.tail(sample);
  if (!unwound_waking_ || tail.raw.size() < sizeof(std::int32_t)) return;
  const auto woken = kernel::load<std::int32_t>(tail.raw.data(), sample.order());
  if (!times_.is_blocked(woken)) return times_.wake_early(woken, layout.time(sample));
  const auto head = layout.head(sample);
  auto chain = kernel_part_of(tail.call_chain);
  std::string whole;
  if (head.tid > 0 && (covers_all_ || times_.knows(head.tid))) {
    rewrite(whole);
    chain = unwound_waking_->tail({whole.data(), sample.order()}).call_chain.bytes();
  } else {
    name_stranger(head, out);
  }
  times_.wake(woken, samples_.make(head, chain), head.time, out);
}

void Waits::play_sample(kernel::Record sample, const std::function<void(std::string&)>& rewrite,
                        std::string& out) {
  const std::uint32_t event = index_.event_of(sample);
  if (event == no_id) return rewrite(out);
  if (event == waking_event_) return play_waking(sample, rewrite, out);
  const auto head = index_.layout(event).head(sample);
  const std::size_t start = out.size();
  rewrite(out);
  const bool tells_of_wait =
      switch_event_ != no_id ? event == switch_event_ : event == 0 && has_layout_of_first_;
  // Thread 0 is an idle CPU. A tracepoint may be another thread's sample of this one.
  if (head.tid > 0 && (event == 0 || tells_of_wait))
    times_.note_sample({head.pid, head.tid},
                       tells_of_wait ? std::string_view(out).substr(start) : "");
  if (event == switch_event_) out.resize(start);
  if (event == 0 && head.tid > 0) times_.note_running(head.tid, head.period);
}

void Waits::play_other(kernel::Record record, std::uint64_t time, std::string& out) {
  const std::uint32_t type = record.type();
  if (type == PERF_RECORD_EXIT) times_.end(kernel::TaskRecord::parse(record).tid, time, out);
  if (type == PERF_RECORD_FORK && time != 0) {
    const auto task = kernel::TaskRecord::parse(record);
    times_.revive(task.tid);
    if (first_.inherit && !covers_all_) times_.add({task.pid, task.tid}, false, time);
  }
  // A thread that calls exec takes the id of the first, which has just ended.
  if (type == PERF_RECORD_COMM && (record.misc() & PERF_RECORD_MISC_COMM_EXEC) != 0)
    times_.revive(kernel::NameRecord::parse(record).tid);
  if (type != PERF_RECORD_SWITCH && type != PERF_RECORD_SWITCH_CPU_WIDE) return;
  const auto own = index_.layout_of(record).trailer(record);
  if (own.tid <= 0) return;
  if ((record.misc() & PERF_RECORD_MISC_SWITCH_OUT) == 0)
    return times_.enter_cpu(own.tid, time, out);
  times_.leave_cpu({own.pid, own.tid}, (record.misc() & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0,
                   time, out);
}

std::optional<ThreadTimes::Look> Waits::look_at(TargetThread thread, std::uint64_t waited,
                                                ChainMaker* chains) {
  // A pause wakes the thread for a moment, which only a long wait is worth.
  constexpr std::uint64_t long_wait = 200'000'000;
  const std::uint64_t start = kernel::event_time(first_);
  const auto still = stacks_.read(thread, waited >= long_wait && link_.is_sampling());
  if (!still) return std::nullopt;
  const std::array<std::uint64_t, 2> first_frame = {PERF_CONTEXT_USER,
                                                    still->registers.instruction};
  const auto chain = chains != nullptr ? chains->chain_of(*still, first_, start)
                                       : std::span<const std::uint64_t>(first_frame);
  const kernel::SampleHead head{.ip = chain[1], .pid = thread.pid, .tid = thread.tid, .cpu = -1};
  return ThreadTimes::Look{
      start, still->has_all_registers ? start : kernel::event_time(first_),
      samples_.make(head, {reinterpret_cast<const char*>(chain.data()), chain.size_bytes()})};
}

void Waits::look_for_stacks(ChainMaker* chains) {
  if (link_.sampling_start == 0) return;
  // These may have blocked just before the events were enabled.
  for (const auto thread : std::exchange(running_at_first_, {})) {
    const auto state = kernel::thread_state(machine_, thread.pid, thread.tid);
    if (state && !state->is_running && times_.is_starting(thread.tid)) times_.add(thread, true, 0);
  }
  const bool is_any_busy = times_.look_for_stacks(
      kernel::event_time(first_),
      [&](TargetThread thread, std::uint64_t waited) { return look_at(thread, waited, chains); });
  if (is_any_busy) link_.wants_haste = true;
}

}  // namespace perfhost::capture
