#include "runs.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "support/tracepoint_set.hpp"

namespace perfhost::kwork {
namespace {

enum class Step : std::uint8_t {
  irq_entry,
  irq_exit,
  softirq_raise,
  softirq_entry,
  softirq_exit,
  work_activation,
  work_start,
  work_end,
  context_switch
};

// Each starts with what its events have in common. Older kernels give a function only at the start.
constexpr auto wanted_events = std::to_array<TracepointSet<Step>::Wanted>({
    {"irq:irq_handler_entry", Step::irq_entry, "irq,name"},
    {"irq:irq_handler_exit", Step::irq_exit, "irq"},
    {"irq:softirq_raise", Step::softirq_raise, "vec"},
    {"irq:softirq_entry", Step::softirq_entry, "vec"},
    {"irq:softirq_exit", Step::softirq_exit, "vec"},
    {"workqueue:workqueue_activate_work", Step::work_activation, "work"},
    {"workqueue:workqueue_execute_start", Step::work_start, "work,common_pid,function"},
    {"workqueue:workqueue_execute_end", Step::work_end, "work,common_pid"},
    {"sched:sched_switch", Step::context_switch, "prev_pid,prev_comm,next_pid,next_comm"},
});

std::string softirq_name(std::uint64_t vector) {
  constexpr std::array names{"HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                             "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU"};
  return vector < names.size() ? names.at(vector) : "[unknown]";
}

class RunReader {
 public:
  RunReader(const Profile& profile, const Classes& classes, bool wants_threads,
            std::set<Work>& works, const std::function<void(const Run&)>& visit)
      : profile_(profile),
        events_(profile, wanted_events),
        classes_(classes),
        wants_threads_(wants_threads),
        works_(works),
        visit_(visit) {
    const auto has = [&](Class kind, Step step) {
      return classes.admits(kind) && events_.has(step);
    };
    if (wants_threads && !events_.has(Step::context_switch))
      refuse("sched:sched_switch", " -k sched,irq,softirq");
    if (!wants_threads && !has(Class::irq, Step::irq_entry) &&
        !has(Class::softirq, Step::softirq_entry) && !has(Class::workqueue, Step::work_start))
      refuse(classes.empty() ? "interrupts, softirqs or work items"
                             : "such interrupts, softirqs or work items",
             "");
  }

  void add(const Sample& sample) {
    const auto step = events_.kind_of(sample);
    if (!step) return;
    if (!std::exchange(has_begun_, true)) recorded_.times.first = sample.time;
    // Time must not run backwards, or a length would be negative.
    now_ = recorded_.times.last = std::max(recorded_.times.last, sample.time);
    const std::uint64_t id = events_.number(sample, 0);
    const auto of_cpu = [&](Class kind) { return Key{kind, sample.cpu, id}; };
    // A work item may sleep, and wake on another CPU.
    const auto of_worker = [&] {
      return Key{Class::workqueue, static_cast<std::int64_t>(events_.number(sample, 1)), id};
    };
    const Key queued{Class::workqueue, 0, id};
    switch (*step) {
      case Step::irq_entry:
        return begin(
            of_cpu(Class::irq), of_cpu(Class::irq), sample,
            {Class::irq, std::string(events_.text(sample, 1)), static_cast<std::int32_t>(id)});
      case Step::irq_exit:
        return end(of_cpu(Class::irq));
      case Step::softirq_raise:
        raised_.try_emplace(of_cpu(Class::softirq), now_);  // Further ones change nothing.
        return;
      case Step::softirq_entry:
        return begin(of_cpu(Class::softirq), of_cpu(Class::softirq), sample,
                     {Class::softirq, softirq_name(id), static_cast<std::int64_t>(id)});
      case Step::softirq_exit:
        return end(of_cpu(Class::softirq));
      case Step::work_activation:
        raised_[queued] = now_;  // An earlier one was cancelled.
        return;
      case Step::work_start:
        return begin(of_worker(), queued, sample, {Class::workqueue, function_of(sample), -1});
      case Step::work_end:
        return end(of_worker());
      case Step::context_switch:
        if (wants_threads_) add_switch(sample);
    }
  }

  Recorded finish() {
    for (auto& [number, cpu] : cpus_) {
      if (cpu.thread != nullptr) end_stay(number, cpu, *cpu.thread);
    }
    return recorded_;
  }

 private:
  using Key = std::tuple<Class, std::int64_t, std::uint64_t>;  // With a CPU or a thread, and an id.

  struct Cpu {
    const Work* thread = nullptr;  // The last to come in.
    std::optional<std::uint64_t> arrival;
    std::uint64_t irq_time = 0;  // All so far.
  };

  [[noreturn]] void refuse(std::string_view missing, std::string_view options) const {
    throw Error(fmt::format("{} has no {}: make it with 'perfhost kwork record{}'",
                            profile_.fact("path"), missing, options));
  }

  const std::string& function_of(const Sample& sample) {
    const std::uint64_t address = events_.number(sample, 2);
    auto& name = functions_[address];
    if (name.empty()) name = kernel_function(profile_, sample.thread, sample.time, address, false);
    return name;
  }

  void begin(const Key& key, const Key& raised_key, const Sample& sample, Work work) {
    if (!classes_.admits(work.kind)) return;
    Run run{&*works_.insert(std::move(work)).first, sample.cpu, std::nullopt, now_};
    if (const auto raised = raised_.extract(raised_key)) run.raised = raised.mapped();
    run.stack = sample.stack;
    run.interrupted = cpus_[sample.cpu].irq_time;  // Until its end makes this a difference.
    if (!running_.insert_or_assign(key, run).second) ++recorded_.unmatched;
  }

  void end(const Key& key) {
    const auto found = running_.extract(key);
    if (!found) return;
    auto& run = found.mapped();
    auto& cpu = cpus_[run.cpu];
    run.end = now_;
    const Class kind = run.work->kind;
    run.interrupted =
        kind == Class::softirq ? std::min(cpu.irq_time - run.interrupted, run.runtime()) : 0;
    if (kind == Class::irq) cpu.irq_time += run.runtime();
    visit_(run);
  }

  const Work& thread_at(const Sample& sample, std::size_t position) {
    const auto tid = static_cast<std::int32_t>(events_.number(sample, position));
    return *works_.insert({Class::sched, std::string(events_.text(sample, position + 1)), tid})
                .first;
  }

  void add_switch(const Sample& sample) {
    auto& cpu = cpus_[sample.cpu];
    const auto& leaving = thread_at(sample, 0);
    // After a lost switch, the time since the last one was partly another thread's.
    if (cpu.thread == nullptr || cpu.thread->number == leaving.number) {
      end_stay(sample.cpu, cpu, leaving);
    } else {
      ++recorded_.unmatched;
    }
    cpu.thread = &thread_at(sample, 2);
    cpu.arrival = now_;
  }

  void end_stay(std::int32_t number, const Cpu& cpu, const Work& thread) {
    visit_({&thread, number, std::nullopt, cpu.arrival.value_or(recorded_.times.first), now_});
  }

  Profile profile_;
  TracepointSet<Step> events_;
  Classes classes_;
  bool wants_threads_;
  std::set<Work>& works_;
  const std::function<void(const Run&)>& visit_;
  std::map<Key, std::uint64_t> raised_;
  std::map<Key, Run> running_;
  std::map<std::int32_t, Cpu> cpus_;
  std::map<std::uint64_t, std::string> functions_;
  Recorded recorded_;
  std::uint64_t now_ = 0;
  bool has_begun_ = false;
};

}  // namespace

Recorded read_runs(Recording& recording, const Classes& classes, bool wants_threads,
                   std::set<Work>& works, const std::function<void(const Run&)>& visit) {
  RunReader reader(recording.profile(), classes, wants_threads, works, visit);
  while (const auto samples = recording.read()) {
    for (const auto sample : *samples) reader.add(sample);
  }
  return reader.finish();
}

}  // namespace perfhost::kwork
