#include "frontend/workflows/watcher.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <malloc.h>

#include <algorithm>

#include "engine/capture/output/provenance.hpp"

namespace perfhost::frontend {
namespace {

constexpr std::chrono::duration<double> longest_first_delay(0.5);
// A successor lacks the names of the processes that ended as it began, so it is never used at once.
constexpr int shortest_overlap = 8;
// Smaller tables are not worth renewing.
constexpr LiveSamples::Size slack{2 << 20, 32};

capture::SamplingRequest for_watching(capture::SamplingRequest request, const Host& host) {
  request.host = host;
  request.may_pause = true;
  request.content.fields |= PERF_SAMPLE_CPU;  // The user may choose that key later.
  return request;
}

std::uint64_t samples_read(LiveSamples& samples) { return samples.recording().totals().samples; }

std::optional<int> workload_of(const capture::Supervisor& supervisor) {
  const auto* workload = supervisor.workload();
  return workload != nullptr ? std::optional(workload->pid()) : std::nullopt;
}

std::string describe(const capture::TargetRequest& target, std::optional<int> workload) {
  if (workload && !target.system_wide && !target.names_tasks() && target.cpus.empty())
    return fmt::format("pid {}", *workload);
  std::vector<std::string> parts;
  if (!target.pids.empty()) parts.push_back(fmt::format("pid {}", fmt::join(target.pids, ",")));
  if (!target.tids.empty()) parts.push_back(fmt::format("tid {}", fmt::join(target.tids, ",")));
  if (target.user) parts.push_back(fmt::format("user {}", *target.user));
  if (!target.cpus.empty()) parts.push_back(fmt::format("CPU {}", fmt::join(target.cpus, ",")));
  return parts.empty() ? "all CPUs" : fmt::to_string(fmt::join(parts, " "));
}

}  // namespace

Watcher::Watcher(const kernel::Machine& machine, const WatchRequest& request,
                 const Invocation& invocation, capture::Supervisor& supervisor)
    : machine_(machine),
      request_(request),
      host_(invocation.host),
      supervisor_(supervisor),
      sampling_(machine, for_watching(request.sampling, host_),
                resolve_target(machine, request.target, workload_of(supervisor)),
                [this](const std::string& message) { host_.warn(message); }),
      stream_{sampling_.sampler().events(),
              capture::describe_recording(machine, invocation, sampling_.sampler().requests()),
              request.reading, sampling_.sampler().link()},
      current_(start_samples()),
      zeroes_(request.zeroes) {}

std::shared_ptr<LiveSamples> Watcher::start_samples() {
  auto samples = std::make_shared<LiveSamples>(host_, machine_, stream_);
  samples->distinguish_by(sample_keys_);
  samples->add(sampling_.describe_present(stream_.events));
  return samples;
}

bool Watcher::advance() {
  if (supervisor_.should_stop()) sampling_.stop();
  if (has_ended_) return false;
  const auto [records, is_last] = sampling_.take();
  current_->add(records);
  if (successor_) successor_->add(records);
  has_ended_ = is_last;
  if (is_last && supervisor_.is_time_up()) supervisor_.finish();  // The browser stays open.

  const auto now = Clock::now();
  const auto delay =
      current_->age() == 0 ? std::min(request_.delay, longest_first_delay) : request_.delay;
  if (!is_last && (is_paused_ || now - last_refresh_ < delay)) return false;
  count_news(now - std::exchange(last_refresh_, now));
  current_->refresh(zeroes_);
  if (successor_) successor_->refresh(zeroes_);
  renew_if_due();
  return true;
}

void Watcher::count_news(std::chrono::duration<double> elapsed) {
  const std::uint64_t samples = samples_read(*current_);
  const std::uint64_t losses = current_->recording().totals().lost_samples;
  samples_a_second_ =
      static_cast<double>(samples - std::exchange(counted_samples_, samples)) / elapsed.count();
  lost_ += losses - std::exchange(counted_losses_, losses);
}

void Watcher::renew_if_due() {
  const int overlap = zeroes_ ? shortest_overlap : LiveSamples::fading_refreshes;
  if (successor_) {
    if (successor_->age() < overlap) return;
    current_ = std::exchange(successor_, nullptr);
    counted_samples_ = samples_read(*current_);
    counted_losses_ = current_->recording().totals().lost_samples;
    settled_size_.reset();
    return;
  }
  if (current_->age() < overlap) return;
  const auto size = current_->size();
  if (!settled_size_) {
    settled_size_ = size;
    malloc_trim(0);  // By now the display has let the predecessor go.
  } else if (size.bytes > 2 * settled_size_->bytes + slack.bytes ||
             size.loaded_files > 2 * settled_size_->loaded_files + slack.loaded_files) {
    successor_ = start_samples();
    successor_->recording().event_switch() = current_->recording().event_switch();
  }
}

void Watcher::prepare_for(const grouping::Layout& layout) {
  auto keys = layout.keys;
  std::erase_if(keys, [](const grouping::KeyProvider& key) {
    return key.table.depends_on != PERFHOST_DEPENDS_ON_SAMPLE;
  });
  const auto is_new = [this](const auto& key) {
    return std::ranges::count(sample_keys_, key) == 0;
  };
  const auto added = std::ranges::find_if(keys, is_new);
  if (added == keys.end() && !keys.empty()) return;
  if (added != keys.end() && (is_paused_ || has_ended_))
    throw Error("the key '" + added->name + "' needs new samples");
  current_->distinguish_by(keys);
  if (successor_) successor_->distinguish_by(keys);
  sample_keys_ = std::move(keys);
}

void Watcher::toggle_pause() {
  if (has_ended_) return;
  sampling_.sampler().set_sampling(is_paused_);
  is_paused_ = !is_paused_;
  last_refresh_ = Clock::now();
}

std::vector<std::string> Watcher::status() const {
  std::vector<std::string> parts = {has_ended_ ? "the target has ended"
                                    : is_paused_
                                        ? "paused"
                                        : fmt::format("{:.0f} samples/s", samples_a_second_)};
  if (lost_ != 0) parts.push_back(fmt::format("{} lost", lost_));
  if (zeroes_) parts.emplace_back("zeroing");
  parts.push_back(describe(request_.target, workload_of(supervisor_)));
  const auto& first = stream_.events.front().attributes;
  const std::uint64_t rate = first.sample_period;
  parts.push_back(first.freq ? fmt::format("{} Hz", rate) : fmt::format("period {}", rate));
  return parts;
}

}  // namespace perfhost::frontend
