#pragma once

#include <atomic>
#include <perfhost/store.hpp>
#include <random>
#include <thread>

#include "spool.hpp"

namespace perfhost::agent {

// Writes the spool's windows to the store, on a thread of its own, each until the store has
// answered. The store counts a window once however often it is written.
class Sender {
 public:
  using Clock = std::chrono::steady_clock;

  // Throws if the location can never work.
  Sender(const Host& host, const std::string& location, Clock::duration window, Spool& spool);
  ~Sender() { deadline_ = Clock::time_point::min(); }

  // Sends what still waits, unless the store fails or takes too long.
  void finish();

 private:
  void run(const std::stop_token& stop);
  bool send_first(const std::stop_token& stop);
  void prune_if_due();
  void note_failure(const std::string& problem);
  void sleep_up_to(Clock::duration longest, const std::stop_token& stop);

  Host host_;
  Spool& spool_;
  bool is_shared_;
  Clock::duration window_;
  std::atomic<Clock::time_point> deadline_ = Clock::time_point::max();
  Store store_;
  std::minstd_rand random_{std::random_device()()};
  Clock::time_point next_pruning_;
  Clock::time_point next_warning_;
  std::string problem_;
  std::jthread thread_;
};

}  // namespace perfhost::agent
