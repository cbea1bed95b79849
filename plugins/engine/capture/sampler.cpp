#include "capture/sampler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/plugin.hpp>
#include <system_error>

#include "capture/event_opener.hpp"

namespace perfhost::capture {
namespace {

// What the kernel lets any user lock for each CPU, and more for the large samples of stack copies.
constexpr std::size_t usual_buffer_bytes = 512 << 10;
constexpr std::size_t stack_copy_buffer_bytes = 4 << 20;
constexpr int drain_interval_milliseconds = 500;

}  // namespace

Sampler::Sampler(const kernel::Machine& machine, const SamplingRequest& request,
                 const Target& target, const Warn& warn) {
  kernel::raise_open_file_limit();
  for (auto& event : plan_sampling(machine, request, target, warn)) {
    open(machine, std::move(event), target);
  }
  map_buffers(request);
}

void Sampler::open(const kernel::Machine& machine, PlannedEvent event, const Target& target) {
  std::vector<std::uint64_t> ids;
  for (const int cpu : event.cpus) {
    for (const auto& thread : target.threads) {
      auto counter = open_event(machine, event.request, thread.tid, cpu, ids.empty());
      if (!counter) continue;
      ids.push_back(counter->id());
      watched_.push_back({counter->descriptor(), POLLIN, 0});
      counters_[cpu].push_back(std::move(*counter));
    }
  }
  if (ids.empty()) throw Error("the process to be sampled has ended");
  events_.push_back({event.request.attributes, std::move(ids), event.request.name});
}

void Sampler::map_buffers(const SamplingRequest& request) {
  const bool copies_stacks = request.call_graph.mode == CallGraph::Mode::dwarf;
  std::size_t pages = request.buffer_pages.value_or(
      (copies_stacks ? stack_copy_buffer_bytes : usual_buffer_bytes) / kernel::page_size());
  while (buffers_.empty()) {
    try {
      for (const auto& [cpu, counters] : counters_) buffers_.emplace_back(counters.front(), pages);
    } catch (const std::system_error& error) {
      if (error.code().value() != EPERM) throw;
      if (request.buffer_pages || pages == 1) {
        throw Error(
            fmt::format("buffers of {} pages pass the locked-memory limit: use a smaller "
                        "-m, or raise kernel.perf_event_mlock_kb or 'ulimit -l'",
                        pages));
      }
      buffers_.clear();
      pages /= 2;
    }
  }
  for (const auto& [cpu, counters] : counters_) {
    for (const auto& counter : std::span(counters).subspan(1)) {
      counter.share_buffer_of(counters.front());
    }
  }
}

void Sampler::enable() const {
  for (const auto& [cpu, counters] : counters_)
    std::ranges::for_each(counters, &kernel::Counter::enable);
}

void Sampler::disable() const {
  for (const auto& [cpu, counters] : counters_)
    std::ranges::for_each(counters, &kernel::Counter::disable);
}

void Sampler::wait(int other_descriptor) {
  watched_.push_back({other_descriptor, POLLIN, 0});
  if (poll(watched_.data(), watched_.size(), drain_interval_milliseconds) < 0 && errno != EINTR) {
    kernel::throw_errno("poll");
  }
  watched_.pop_back();
  // A counter hangs up once its thread, and all that inherited it, have ended.
  std::erase_if(watched_, [](const pollfd& each) { return (each.revents & POLLHUP) != 0; });
}

std::string_view Sampler::drain() {
  records_.clear();
  for (auto& buffer : buffers_) buffer.drain_into(records_);
  return records_;
}

}  // namespace perfhost::capture
