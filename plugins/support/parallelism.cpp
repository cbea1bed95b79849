#include "support/parallelism.hpp"

#include <algorithm>
#include <filesystem>
#include <perfhost/analysis.hpp>
#include <unordered_map>
#include <utility>

namespace perfhost {
namespace {

// Counts by CPU where that is known, since a thread's last switch has no thread id.
class RunningThreads {
 public:
  explicit RunningThreads(const Profile& profile) : profile_(profile) {}

  std::uint32_t count() const { return count_; }
  bool is_reliable() const { return has_switches_ || !has_several_; }

  void take(const Change& change) {
    const bool comes = change.kind == PERFHOST_CHANGE_SWITCH_IN;
    const bool goes =
        change.kind == PERFHOST_CHANGE_SWITCH_OUT || change.kind == PERFHOST_CHANGE_PREEMPTION;
    if (!comes && !goes && change.kind != PERFHOST_CHANGE_EXIT) return;
    has_switches_ = has_switches_ || comes || goes;
    const std::int32_t tid = profile_.thread(change.thread).tid;
    set(runs_[key_of(change.cpu, tid)], comes && tid != idle);
  }

  // A thread that ran from the start has no switch to say so.
  void take(const Sample& sample) {
    if (sample.wait.state != PERFHOST_STATE_RUNNING) return;
    const std::int32_t tid = profile_.thread(sample.thread).tid;
    has_several_ = has_several_ || tid != first_tid_.value_or(tid);
    first_tid_ = tid;
    const auto [entry, is_new] = runs_.try_emplace(key_of(sample.cpu, tid));
    if (is_new) set(entry->second, tid != idle);
  }

 private:
  static constexpr std::int32_t idle = 0;

  static std::int64_t key_of(std::int32_t cpu, std::int32_t tid) {
    return cpu >= 0 ? INT64_MAX - cpu : tid;
  }

  void set(bool& runs, bool now) {
    if (std::exchange(runs, now) != now) now ? ++count_ : --count_;
  }

  Profile profile_;
  std::unordered_map<std::int64_t, bool> runs_;
  std::uint32_t count_ = 0;
  std::optional<std::int32_t> first_tid_;
  bool has_several_ = false;
  bool has_switches_ = false;
};

}  // namespace

Parallelism::Parallelism(const Host& host, const Profile& profile) {
  const std::string path(profile.fact("path"));
  if (path == "-" ||
      !(std::filesystem::is_regular_file(path) || std::filesystem::is_directory(path)))
    throw Error("parallelism cannot be found in a pipe: save the recording first");
  Recording recording(host, path,
                      {.force = true, .inlines = false, .most_frames = 1, .wants_changes = true});
  RunningThreads running(recording.profile());
  const auto take = [&](const auto& item) {
    running.take(item);
    if (!levels_.empty() && levels_.back() == running.count()) return;
    times_.push_back(std::max(item.time, times_.empty() ? 0 : times_.back()));
    levels_.push_back(running.count());
  };
  while (const auto samples = recording.read()) {
    std::uint32_t row = 0;
    for (const auto& change : samples->changes()) {
      for (; row < change.next_row; ++row) take((*samples)[row]);
      take(change);
    }
    for (; row < samples->size(); ++row) take((*samples)[row]);
  }
  if (!running.is_reliable())
    throw Error("parallelism needs the context switches: record with --latency");
}

std::uint32_t Parallelism::at(std::uint64_t time) const {
  const auto steps =
      static_cast<std::size_t>(std::ranges::upper_bound(times_, time) - times_.begin());
  return steps == 0 ? 1 : std::max(levels_[steps - 1], 1U);
}

}  // namespace perfhost
