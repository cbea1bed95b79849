#include "collector.hpp"

#include <thread>

#include "engine/capture/sample/existing_state.hpp"
#include "log.hpp"
#include "support/selection.hpp"
#include "system/processes.hpp"

namespace perfhost::agent {
namespace {

constexpr std::uint64_t millisecond = 1'000'000;
constexpr std::uint64_t usual_interval = 100 * millisecond;
constexpr std::uint64_t hasty_interval = 20 * millisecond;  // While plugins read the processes.
// By then a record is in its buffer, so that those of all CPUs can be put in order.
constexpr std::uint64_t writing_time = 2 * millisecond;
// A program maps its libraries within this, and so wakes us once and not for each.
constexpr std::chrono::milliseconds loading_time(2);

std::uint64_t now() { return kernel::read_clock(CLOCK_MONOTONIC); }

bool changes_the_present(std::uint32_t type) {
  return type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 || type == PERF_RECORD_COMM ||
         type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT || type == PERF_RECORD_KSYMBOL ||
         type == PERF_RECORD_CGROUP;
}

std::string take_jit_log(capture::NameKeeper& keeper, bool is_last) {
  auto* jits = keeper.jit_logger();
  if (jits == nullptr) return {};
  jits->poll(is_last);
  return jits->take();
}

}  // namespace

std::unique_ptr<capture::NameKeeper> Collector::make_keeper() const {
  return std::make_unique<capture::NameKeeper>(
      setup_.machine, setup_.sampler.events(),
      capture::NameKeeper::Settings{.copies_files = false});
}

std::string Collector::describe_present(capture::NameKeeper& keeper,
                                        const std::function<void()>& drain) {
  constexpr std::size_t processes_a_drain = 16;
  const capture::ExistingState existing(setup_.machine, setup_.sampler.events());
  setup_.cgroups.age();
  setup_.sampler.adopt_descendants();
  auto present = existing.describe_kernel() + existing.describe_cgroups();
  for (std::size_t count = 0; const int pid : setup_.sampler.running_processes()) {
    auto records = existing.describe_process(pid, kernel::list_threads(setup_.machine, pid));
    keeper.settle(records);
    present += records;
    setup_.cgroups.note_running(pid);
    if (++count % processes_a_drain == 0) drain();
  }
  return present;
}

// The samples wait for it.
void Collector::start_first_generation() {
  keeper_ = make_keeper();
  auto present = describe_present(*keeper_, [this] {
    setup_.sampler.drain_into(round_);
    settle_names();
  });
  setup_.parcels.push({std::move(present), take_jit_log(*keeper_, false), keeper_->held_files()});
}

// A process may end before procfs is asked about it, so the old generation takes the samples until
// all are described. The new one then hears what has changed since the first was.
void Collector::start_next_generation() {
  hand_over();
  next_keeper_ = make_keeper();
  auto present = describe_present(*next_keeper_, [this] { hand_over(); });
  std::this_thread::sleep_for(std::chrono::nanoseconds(writing_time));
  hand_over();
  keeper_ = std::exchange(next_keeper_, nullptr);
  setup_.parcels.push({std::move(present) + std::exchange(changes_, {}),
                       take_jit_log(*keeper_, false), keeper_->held_files()});
}

void Collector::settle_names() {
  auto& records = round_.tracked.records;
  const auto fresh = std::span(records).subspan(std::exchange(settled_, records.size()));
  if (next_keeper_) {
    std::string copy(fresh.begin(), fresh.end());  // Settling rewrites them.
    next_keeper_->settle(copy);
  }
  keeper_->settle(fresh);
  setup_.cgroups.play({fresh.data(), fresh.size()});
}

void Collector::look_through(std::string_view records) {
  const auto& sampler = setup_.sampler;
  kernel::for_each_record(records, [&](kernel::Record record) {
    if (record.type() == PERF_RECORD_LOST || record.type() == PERF_RECORD_LOST_SAMPLES) {
      losses_.count(record, sampler.events(), sampler.index().event_of(record),
                    sampler.index().time_of(record));
    }
    if (next_keeper_ && changes_the_present(record.type()))
      changes_.append(record.data(), record.size());
  });
}

// A record of a loss comes only with the next that fits, so the counters are asked too.
void Collector::report_losses(const Parcel::WindowEnd& window) {
  const auto& events = setup_.sampler.events();
  const auto told = losses_.total(events);
  const auto read = setup_.sampler.losses();
  const auto before = reported_losses_;
  reported_losses_ = {std::max({told.samples, read.samples, before.samples}),
                      std::max({told.others, read.others, before.others})};
  const perfdata::Losses fresh{reported_losses_.samples - before.samples,
                               reported_losses_.others - before.others};
  for (const auto& warning : perfdata::describe_losses(fresh, events))
    setup_.warn(fmt::format("in the window of {}, {}", moment_text(window.start), warning));
}

void Collector::hand_over(bool is_last) {
  last_handover_ = now();
  if (setup_.sampler.link()->wants_haste.exchange(false))
    hasty_until_ = last_handover_ + 10 * hasty_interval;
  setup_.sampler.drain_into(round_);
  settle_names();
  settled_ = 0;

  auto& clock = setup_.clock;
  const std::uint64_t until = std::min(last_handover_ - writing_time, clock.end_time());
  Parcel parcel{.jit_log = take_jit_log(*keeper_, is_last)};
  for (const auto& [time, bytes] :
       order_.release(round_.tracked.records, is_last ? UINT64_MAX : until))
    parcel.records.append(bytes, kernel::Record(bytes, kernel::ByteOrder::native).size());
  look_through(parcel.records);
  if (is_last || until == clock.end_time()) {
    parcel.window_end = is_last ? clock.end_last_window() : clock.end_window();
    report_losses(*parcel.window_end);
  }
  if (!parcel.records.empty() || !parcel.jit_log.empty() || parcel.window_end)
    setup_.parcels.push(std::move(parcel));
}

// False if it ended only for new mappings, and the samples can wait.
bool Collector::wait(capture::Supervisor& supervisor) {
  const std::uint64_t interval = last_handover_ < hasty_until_ ? hasty_interval : usual_interval;
  const std::uint64_t due =
      std::min(last_handover_ + interval, setup_.clock.end_time() + writing_time);
  const std::chrono::nanoseconds left(due - std::min(due, now()));
  std::array<pollfd, 1> signals = {{{supervisor.descriptor(), POLLIN}}};
  return setup_.sampler.wait(signals, std::chrono::ceil<std::chrono::milliseconds>(left)) ||
         now() >= due;
}

void Collector::run(capture::Supervisor& supervisor, const std::function<void()>& on_start) {
  auto& sampler = setup_.sampler;
  sampler.start();
  start_first_generation();
  on_start();
  while (!supervisor.should_stop() && sampler.has_live_threads() && !setup_.parcels.is_closed()) {
    if (wait(supervisor)) {
      hand_over();
    } else {
      std::this_thread::sleep_for(loading_time);
      sampler.drain_tracking_into(round_);
      settle_names();
    }
    if (setup_.wants_generation.exchange(false)) start_next_generation();
  }
  sampler.stop();
  hand_over(true);
}

}  // namespace perfhost::agent
