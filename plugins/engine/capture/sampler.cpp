#include "capture/sampler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/plugin.hpp>
#include <system_error>

#include "capture/refusal.hpp"

namespace perfhost::capture {
namespace {

// What the kernel lets any user lock for each CPU, and more for the large samples of stack copies
// and the bursts of tracepoints.
constexpr std::size_t usual_buffer_bytes = 512 << 10;
constexpr std::size_t heavy_buffer_bytes = 4 << 20;
// Threads that never stop starting must not keep the recording from starting.
constexpr int most_attach_rounds = 8;

using Mode = kernel::RingBuffer::Mode;

int buffer_key(kernel::Site site) { return site.cpu != kernel::any_cpu ? site.cpu : -site.tid; }

}  // namespace

Sampler::Sampler(const kernel::Machine& machine, const SamplingRequest& request, Target& target,
                 const Warn& warn)
    : starts_paused_(request.starts_paused),
      requests_(plan_sampling(machine, request, target, warn)),
      opened_(requests_.size()) {
  open(machine, target);
  const std::size_t listed_first = target.threads.size();
  for (int round = 0; round < most_attach_rounds; ++round) {
    auto late = target;
    late.threads = find_new_threads(machine, target);
    if (late.threads.empty()) break;
    open(machine, late);
    std::ranges::copy(late.threads, std::back_inserter(target.threads));
  }
  index_counters(target.threads.size() != listed_first);
  map_buffers(request);
}

void Sampler::open(const kernel::Machine& machine, const Target& target) {
  auto everywhere = target;
  if (target.cpus.front() != kernel::any_cpu) everywhere.cpus = machine.online_cpus();
  const bool is_late = !opened_.front().sites.empty();
  const auto sites_of = [&](const events::EventRequest& event) {
    return is_late && event.is_uncore
               ? std::vector<kernel::Site>()
               : (event.attributes.task ? everywhere : target).sites_of(event);
  };
  auto more = open_events(machine, requests_, {OpeningPolicy::Purpose::sampling, sites_of});
  for (std::size_t index = 0; index < more.size(); ++index) {
    std::ranges::move(more[index].sites, std::back_inserter(opened_[index].sites));
    std::ranges::move(more[index].counters, std::back_inserter(opened_[index].counters));
  }
}

void Sampler::index_counters(bool may_sample_twice) {
  for (std::uint32_t index = 0; index < opened_.size(); ++index) {
    const auto& [sites, counters, why_unsupported] = opened_[index];
    const auto& attributes = requests_[index].attributes;
    if (counters.empty() && attributes.task) throw Error("the process to be sampled has ended");
    auto& event = events_.emplace_back(perfdata::Event{attributes, {}, requests_[index].name});
    for (std::size_t site = 0; site < sites.size(); ++site) {
      const int cpu = sites[site].cpu;
      event.ids.push_back(counters[site].id());
      if (may_sample_twice)
        duplicates_.add_counter(event.ids.back(), index << 16 | static_cast<std::uint16_t>(cpu));
      const auto mode = attributes.write_backward ? Mode::overwritten : Mode::drained;
      buffers_[{mode, buffer_key(sites[site])}].writers.push_back(&counters[site]);
      if (mode == Mode::drained) watched_.push_back({counters[site].descriptor(), POLLIN, 0});
    }
  }
}

void Sampler::map_buffers(const SamplingRequest& request) {
  const bool is_heavy = std::ranges::any_of(events_, [](const perfdata::Event& event) {
    return event.attributes.sample_stack_user != 0 || event.attributes.type == PERF_TYPE_TRACEPOINT;
  });
  std::size_t pages = request.buffer_pages.value_or(
      (is_heavy ? heavy_buffer_bytes : usual_buffer_bytes) / kernel::page_size());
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

std::vector<Sampler::Writer> Sampler::writers_of(std::size_t event) const {
  std::vector<Writer> writers;
  const auto& opened = opened_[event];
  for (std::size_t index = 0; index < opened.sites.size(); ++index) {
    const auto site = opened.sites[index];
    const auto& ring = buffers_.at({Mode::drained, buffer_key(site)}).ring;
    if (ring) writers.push_back({site, &opened.counters[index], &*ring});
  }
  return writers;
}

std::size_t Sampler::sampled_count() const {
  return requests_.size() - (requests_.size() > 1 && requests_.back().attributes.task ? 1 : 0);
}

void Sampler::start() const {
  const std::size_t first = starts_paused_ ? sampled_count() : 0;
  enable_events(std::span(requests_).subspan(first), std::span(opened_).subspan(first),
                Start::all_but_workloads);
}

void Sampler::set_sampling(bool is_on) const {
  const auto sampled = std::span(requests_).first(sampled_count());
  is_on ? enable_events(sampled, opened_, Start::all) : disable_events(sampled, opened_);
}

void Sampler::wait(std::span<pollfd> others, std::chrono::milliseconds timeout) {
  watched_.insert(watched_.end(), others.begin(), others.end());
  if (poll(watched_.data(), watched_.size(), static_cast<int>(timeout.count())) < 0 &&
      errno != EINTR) {
    kernel::throw_errno("poll");
  }
  std::ranges::copy(std::span(watched_).last(others.size()), others.begin());
  watched_.resize(watched_.size() - others.size());
  // A counter hangs up once its thread, and all that inherited it, have ended.
  std::erase_if(watched_, [](const pollfd& each) { return (each.revents & POLLHUP) != 0; });
}

void Sampler::drain_into(std::string& records) {
  const std::size_t start = records.size();
  for (auto& [key, buffer] : buffers_) {
    if (buffer.ring && key.first == Mode::drained) buffer.ring->drain_into(records);
  }
  if (duplicates_.is_on()) duplicates_.remove_duplicates(records, start);
}

void Sampler::snapshot_into(std::string& records) {
  const std::size_t start = records.size();
  for (auto& [key, buffer] : buffers_) {
    if (!buffer.ring || key.first != Mode::overwritten) continue;
    buffer.writers.front()->pause_output(true);
    buffer.ring->snapshot_into(records);
    buffer.writers.front()->pause_output(false);
  }
  if (duplicates_.is_on()) duplicates_.remove_duplicates(records, start);
}

std::uint64_t Sampler::lost_samples() const {
  std::uint64_t lost = 0;
  for (std::size_t index = 0; index < requests_.size(); ++index) {
    if ((requests_[index].attributes.read_format & PERF_FORMAT_LOST) == 0) continue;
    for (const auto& counter : opened_[index].counters) lost += counter.lost_records();
  }
  return lost;
}

}  // namespace perfhost::capture
