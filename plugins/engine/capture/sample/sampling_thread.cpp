#include "engine/capture/sample/sampling_thread.hpp"

#include "engine/base/executor.hpp"
#include "engine/capture/sample/existing_state.hpp"
#include "os/scheduling.hpp"

namespace perfhost::capture {
namespace {

constexpr std::chrono::milliseconds background_interval(50);
// If nobody takes them, the buffers are left to fill, and the kernel counts what is lost.
constexpr std::size_t most_waiting_bytes = 128 << 20;

// Unwinding keeps tables of files, so it is left to the reader.
SamplingRequest in_order(SamplingRequest request) {
  request.is_read_in_order = true;
  return request;
}

}  // namespace

SamplingThread::SamplingThread(const kernel::Machine& machine, const SamplingRequest& request,
                               Target target, const Warn& warn)
    : machine_(machine),
      synthesis_(request.synthesis),
      warn_(warn),
      target_(std::move(target)),
      sampler_(machine, in_order(request), target_, warn),
      order_(sampler_.index()) {
  sampler_.start();
  const kernel::RealtimePriority inherited(request.draining.realtime_priority);
  thread_ = start_thread([this](const std::stop_token& stop) { run(stop); });
}

void SamplingThread::run(const std::stop_token& stop) {
  std::exception_ptr failure;
  try {
    while (!stop.stop_requested() && sampler_.has_live_threads()) {
      sampler_.wait({}, background_interval);
      drain(false);
    }
    sampler_.stop();
    drain(true);
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  const std::scoped_lock lock(mutex_);
  failure_ = failure;
  drained_.is_last = true;
}

void SamplingThread::drain(bool is_last) {
  std::unique_lock lock(mutex_);
  const bool has_room = drained_.records.size() <= most_waiting_bytes;
  lock.unlock();
  if (!has_room && !is_last) return;
  sampler_.snapshot_into(round_.tracked.records);
  sampler_.drain_into(round_);
  const auto released = order_.release(round_.tracked.records, is_last ? UINT64_MAX : 0);
  lock.lock();
  for (const auto& [time, bytes] : released)
    drained_.records.append(bytes, kernel::Record(bytes, kernel::ByteOrder::native).size());
}

SamplingThread::Drained SamplingThread::take() {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  return {std::exchange(drained_.records, {}), drained_.is_last};
}

std::string SamplingThread::describe_present(std::span<const events::Event> events) {
  const ExistingState existing(machine_, events, 0, synthesis_);
  auto records = existing.describe_kernel() + existing.describe_cgroups();
  existing.describe_processes(
      sampler_.running_processes(), [&](const std::string& more) { records += more; },
      std::exchange(warn_, [](const std::string&) {}));  // Later, a display has the terminal.
  return records;
}

}  // namespace perfhost::capture
