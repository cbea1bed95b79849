#include "engine/capture/sample/sampling_thread.hpp"

#include "engine/base/executor.hpp"
#include "engine/capture/sample/existing_state.hpp"
#include "system/processes.hpp"

namespace perfhost::capture {
namespace {

constexpr std::chrono::milliseconds drain_interval(50);
// If nobody takes them, the buffers are left to fill, and the kernel counts what is lost.
constexpr std::size_t most_waiting_bytes = 128 << 20;

// Events that a Rewriter leaves alone. Unwinding keeps tables of files, so it is for LiveSamples.
std::vector<events::Event> not_to_be_unwound(std::vector<events::Event> events) {
  for (auto& event : events) event.attributes.exclude_callchain_user = 1;
  return events;
}

}  // namespace

SamplingThread::SamplingThread(const kernel::Machine& machine, const SamplingRequest& request,
                               Target target, const Warn& warn)
    : machine_(machine),
      target_(std::move(target)),
      sampler_(machine, request, target_, warn),
      unchanging_(machine, not_to_be_unwound(sampler_.events()), {.keeps_switches = true}),
      ordering_(unchanging_, [this](std::string_view records) {
        const std::scoped_lock lock(mutex_);
        drained_.records += records;
      }) {
  sampler_.start();
  thread_ = start_thread([this](const std::stop_token& stop) { run(stop); });
}

void SamplingThread::run(const std::stop_token& stop) {
  std::exception_ptr failure;
  try {
    while (!stop.stop_requested() && sampler_.has_live_threads()) {
      sampler_.wait({}, drain_interval);
      drain();
    }
    sampler_.stop();
    drain();
    ordering_.settle(0);
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  const std::scoped_lock lock(mutex_);
  failure_ = failure;
  drained_.is_last = true;
}

void SamplingThread::drain() {
  std::unique_lock lock(mutex_);
  if (drained_.records.size() > most_waiting_bytes) return;
  lock.unlock();
  sampler_.drain_into(round_);
  ordering_.submit(round_);
}

SamplingThread::Drained SamplingThread::take() {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  return {std::exchange(drained_.records, {}), drained_.is_last};
}

std::string SamplingThread::describe_present(std::span<const events::Event> events) {
  const ExistingState existing(machine_, events);
  auto records = existing.describe_kernel() + existing.describe_cgroups();
  for (const int pid : sampler_.running_processes())
    records += existing.describe_process(pid, kernel::list_threads(machine_, pid));
  return records;
}

}  // namespace perfhost::capture
