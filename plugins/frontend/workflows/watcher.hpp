#pragma once

#include <perfhost/command.hpp>

#include "engine/capture/sample/sampling_thread.hpp"
#include "engine/query/browsing/live_feed.hpp"
#include "frontend/workflows/live_samples.hpp"

namespace perfhost::frontend {

struct WatchRequest {
  capture::SamplingRequest sampling;
  capture::TargetRequest target;
  model::ReadSettings reading;
  std::chrono::duration<double> delay{2};  // Between refreshes.
  bool zeroes = false;                     // Each refresh shows new samples alone.
};

// Samples a target for as long as it lives, in memory that does not grow with time.
//
// Once the recording's tables have doubled, a second recording starts from what runs then, and gets
// the same records. When all that only the first has seen has faded, the second takes its place.
class Watcher : public browsing::LiveFeed {
 public:
  // The caller starts the supervisor's workload, if there is one, afterwards.
  Watcher(const kernel::Machine& machine, const WatchRequest& request, const Invocation& invocation,
          capture::Supervisor& supervisor);

  bool advance() override;
  bool is_interrupted() const override { return supervisor_.was_interrupted(); }
  std::shared_ptr<browsing::SampleStore> samples() const override { return current_; }
  void prepare_for(const grouping::Layout& layout) override;
  void toggle_pause() override;
  void toggle_zeroing() override { zeroes_ = !zeroes_; }
  std::vector<std::string> status() const override;

  bool has_ended() const { return has_ended_; }

 private:
  using Clock = std::chrono::steady_clock;

  std::shared_ptr<LiveSamples> start_samples();
  void count_news(std::chrono::duration<double> elapsed);
  void renew_if_due();

  const kernel::Machine& machine_;
  const WatchRequest& request_;
  Host host_;
  capture::Supervisor& supervisor_;
  capture::SamplingThread sampling_;
  Stream stream_;
  std::vector<grouping::KeyProvider> sample_keys_;

  std::shared_ptr<LiveSamples> current_;
  std::shared_ptr<LiveSamples> successor_;
  std::optional<LiveSamples::Size> settled_size_;  // The current one's, once it has filled.

  Clock::time_point last_refresh_ = Clock::now();
  std::uint64_t counted_samples_ = 0;  // These two are of the current recording, as of then.
  std::uint64_t counted_losses_ = 0;
  std::uint64_t lost_ = 0;
  double samples_a_second_ = 0;
  bool zeroes_;
  bool is_paused_ = false;
  bool has_ended_ = false;
};

}  // namespace perfhost::frontend
