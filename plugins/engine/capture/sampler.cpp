#include "capture/sampler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/plugin.hpp>
#include <system_error>

#include "capture/refusal.hpp"

namespace perfhost::capture {
namespace {

// What the kernel lets any user lock for each CPU, and more for the large samples of stack copies.
constexpr std::size_t usual_buffer_bytes = 512 << 10;
constexpr std::size_t stack_copy_buffer_bytes = 4 << 20;
constexpr int drain_interval_milliseconds = 500;

using Mode = kernel::RingBuffer::Mode;

}  // namespace

Sampler::Sampler(const kernel::Machine& machine, const SamplingRequest& request,
                 const Target& target, const Warn& warn)
    : requests_(plan_sampling(machine, request, target, warn)) {
  auto everywhere = target;
  everywhere.cpus = machine.online_cpus();
  opened_ = open_events(machine, requests_,
                        {OpeningPolicy::Purpose::sampling, [&](const events::EventRequest& event) {
                           return (event.attributes.task ? everywhere : target).sites_of(event);
                         }});
  for (std::size_t index = 0; index < opened_.size(); ++index) {
    const auto& [sites, counters, why_unsupported] = opened_[index];
    const auto& attributes = requests_[index].attributes;
    if (counters.empty() && attributes.task) throw Error("the process to be sampled has ended");
    auto& event = events_.emplace_back(perfdata::Event{attributes, {}, requests_[index].name});
    for (std::size_t site = 0; site < sites.size(); ++site) {
      event.ids.push_back(counters[site].id());
      const auto mode = attributes.write_backward ? Mode::overwritten : Mode::drained;
      buffers_[{mode, sites[site].cpu}].writers.push_back(&counters[site]);
      if (mode == Mode::drained) watched_.push_back({counters[site].descriptor(), POLLIN, 0});
    }
  }
  map_buffers(request);
}

void Sampler::map_buffers(const SamplingRequest& request) {
  const bool copies_stacks = std::ranges::any_of(events_, [](const perfdata::Event& event) {
    return event.attributes.sample_stack_user != 0;
  });
  std::size_t pages = request.buffer_pages.value_or(
      (copies_stacks ? stack_copy_buffer_bytes : usual_buffer_bytes) / kernel::page_size());
  for (;; pages /= 2) {
    try {
      for (auto& [key, buffer] : buffers_)
        buffer.ring.emplace(*buffer.writers.front(), pages, key.first);
      break;
    } catch (const std::system_error& error) {
      if (error.code().value() != EPERM) throw;
      if (request.buffer_pages || pages == 1) {
        throw Error(fmt::format(
            "buffers of {} pages pass the locked-memory limit: use a smaller -m, or raise 'ulimit "
            "-l'. Or else: {}",
            pages,
            how_to_set("perf_event_mlock_kb",
                       static_cast<std::int64_t>((pages + 1) * kernel::page_size() / 1024))));
      }
      for (auto& [key, buffer] : buffers_) buffer.ring.reset();
    }
  }
  for (const auto& [key, buffer] : buffers_) {
    for (const auto* counter : std::span(buffer.writers).subspan(1)) {
      counter->share_buffer_of(*buffer.writers.front());
    }
  }
}

void Sampler::enable() const { enable_events(requests_, opened_, Start::all_but_workloads); }
void Sampler::disable() const { disable_events(requests_, opened_); }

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
  for (auto& [key, buffer] : buffers_) {
    if (buffer.ring && key.first == Mode::drained) buffer.ring->drain_into(records_);
  }
  return records_;
}

std::string_view Sampler::snapshot_overwritten() {
  records_.clear();
  for (const auto& [key, buffer] : buffers_) {
    if (buffer.ring && key.first == Mode::overwritten) buffer.ring->snapshot_into(records_);
  }
  return records_;
}

}  // namespace perfhost::capture
