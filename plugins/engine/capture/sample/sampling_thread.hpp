#pragma once

#include <mutex>

#include "engine/base/executor.hpp"
#include "engine/capture/sample/sampler.hpp"
#include "engine/capture/sample/time_order.hpp"

namespace perfhost::capture {

// Drains the kernel's buffers in the background, so that none overflows while a display is busy.
class SamplingThread {
 public:
  struct Drained {
    std::string records;  // In time order.
    bool is_last = false;
  };

  SamplingThread(const kernel::Machine& machine, const SamplingRequest& request, Target target,
                 const Warn& warn);

  const Sampler& sampler() const { return sampler_; }

  void stop() { thread_.request_stop(); }  // The last records follow soon.

  // All that has come since the last call. It throws what the thread has.
  Drained take();

  // The records that a reader needs before it joins in: the kernel's, and the running processes'.
  std::string describe_present(std::span<const events::Event> events);

 private:
  void run(const std::stop_token& stop);
  void drain(bool is_last);

  const kernel::Machine& machine_;
  Synthesis synthesis_;
  Warn warn_;
  Target target_;
  Sampler sampler_;
  Round round_;
  TimeOrder order_;

  std::mutex mutex_;
  Drained drained_;
  std::exception_ptr failure_;

  std::jthread thread_;
};

}  // namespace perfhost::capture
