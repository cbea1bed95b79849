#include "engine/capture/sample/sampler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <perfhost/plugin.hpp>
#include <system_error>
#include <utility>

#include "engine/capture/interpreters/interpreter_watch.hpp"
#include "engine/capture/open/refusal.hpp"
#include "engine/capture/sample/chain_maker.hpp"
#include "engine/capture/waits/wait_plan.hpp"
#include "perf/clocks.hpp"

namespace perfhost::capture {
namespace {

// What the kernel lets any user lock for each CPU, and more for the large samples of stack copies
// and the bursts of tracepoints.
constexpr std::size_t usual_buffer_bytes = 512 << 10;
constexpr std::size_t heavy_buffer_bytes = 4 << 20;
constexpr std::size_t tracking_buffer_bytes = 256 << 10;
constexpr std::size_t least_tracking_pages = 4;
// Threads that never stop starting must not keep the recording from starting.
constexpr int most_attach_rounds = 8;

using Mode = kernel::RingBuffer::Mode;

int buffer_key(kernel::Site site) { return site.cpu != kernel::any_cpu ? site.cpu : -site.tid; }

// What the kernel lets a user lock is shared by all that user's recordings, so ask for this much
// more.
std::string explain_locking(const kernel::Machine& machine, std::size_t pages, bool is_chosen) {
  const auto more = static_cast<std::int64_t>((pages + 1) * kernel::page_size() / 1024);
  const std::int64_t allowed = machine.setting("perf_event_mlock_kb").value_or(0);
  if (pages > 1 && is_chosen) {
    return fmt::format(
        "buffers of {} pages pass the locked-memory limit: use a smaller -m, or raise 'ulimit -l'. "
        "Or else: {}",
        pages, how_to_set("perf_event_mlock_kb", allowed + more));
  }
  return "this user's other recordings have used up the locked-memory limit: let them end, or "
         "raise "
         "'ulimit -l'. Or else: " +
         how_to_set("perf_event_mlock_kb", allowed + std::max(allowed, more));
}

// The buffers would take all the memory that an ordinary user may lock, before any interpreter
// starts.
std::optional<PauseTimers> spare_room_for_pauses(const kernel::Machine& machine,
                                                 const SamplingRequest& request,
                                                 const Target& target) try {
  if (request.call_graph.mode != CallGraph::Mode::automatic || request.buffer_pages ||
      target.kind == Target::Kind::system || !lockable_bytes_a_cpu(machine))
    return std::nullopt;
  return PauseTimers(machine, 1);
} catch (const std::system_error&) {
  return std::nullopt;
}

}  // namespace

Sampler::Sampler(const kernel::Machine& machine, const SamplingRequest& request, Target& target,
                 const Warn& warn)
    : starts_paused_(request.starts_paused) {
  auto spared = spare_room_for_pauses(machine, request, target);
  try {
    open_plan(machine, request, target, warn);
  } catch (const EventRefused&) {
    const auto& first = request.events.front();
    if (!first.is_default || request.content.branches != 0 ||
        request.call_graph.mode == CallGraph::Mode::branches)
      throw;
    auto with_clock = request;
    with_clock.events = {as_clock(first)};
    open_plan(machine, with_clock, target, [](const std::string&) {});
  }
  const std::size_t listed_first = target.threads.size();
  for (int round = 0; round < most_attach_rounds; ++round) {
    auto late = target;
    late.threads = find_new_threads(machine, target);
    if (late.threads.empty()) break;
    open(machine, late);
    std::ranges::copy(late.threads, std::back_inserter(target.threads));
  }
  index_counters(target.threads.size() != listed_first);
  map_buffers(machine, request);
  spared.reset();
  connect_copier();
  group_buffers(machine, request);
  processes_ = std::make_unique<TrackedProcesses>(machine, target);
  if (!request.host) return;
  watch_interpreters(machine, *request.host, target);
  tell_of_setup(*request.host);
}

Sampler::~Sampler() = default;

void Sampler::watch_interpreters(const kernel::Machine& machine, const Host& host,
                                 const Target& target) {
  if (std::ranges::none_of(events_, is_unwound_live, &events::Event::attributes)) return;
  interpreters_ = std::make_unique<InterpreterWatch>(
      host, machine,
      InterpreterWatch::Sampling{requests_, opened_, copying_->copier(), target, *link_});
  // So that even the first samples have their frames.
  if (target.kind == Target::Kind::processes || target.kind == Target::Kind::threads) {
    for (const int pid : running_processes()) interpreters_->look_at_process(pid);
  }
}

void Sampler::open_plan(const kernel::Machine& machine, const SamplingRequest& request,
                        const Target& target, const Warn& warn) {
  auto plan = plan_sampling(machine, request, target, warn);
  copying_ = std::make_unique<StackCopying>(machine, request, target, plan.events);
  if (request.draining.wakes_for_each_sample) {
    for (auto& event : std::span(plan.events).first(plan.events.size() - 1)) {
      event.attributes.watermark = 0;
      event.attributes.wakeup_events = 1;
    }
  }
  hides_tracker_ = plan.hides_tracker;
  requests_ = std::move(plan.events);
  opened_ = std::vector<OpenedEvent>(requests_.size());
  open(machine, target);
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
    std::ranges::move(more[index].stack_sizes, std::back_inserter(opened_[index].stack_sizes));
  }
}

void Sampler::index_counters(bool may_sample_twice) {
  for (std::uint32_t index = 0; index < opened_.size(); ++index) {
    const auto& [sites, counters, stack_sizes, why_unsupported] = opened_[index];
    const auto& attributes = requests_[index].attributes;
    if (counters.empty() && attributes.task) throw Error("the process to be sampled has ended");
    auto& event = events_.emplace_back(events::Event{attributes, {}, requests_[index].name});
    for (std::size_t site = 0; site < sites.size(); ++site) {
      const int cpu = sites[site].cpu;
      event.ids.push_back(counters[site].id());
      // The counters of a site's several sizes take turns, so they are no duplicates.
      const auto& sizes = requests_[index].stack_sizes;
      const auto turn =
          static_cast<std::uint32_t>(std::ranges::find(sizes, stack_sizes[site]) - sizes.begin());
      if (may_sample_twice)
        duplicates_.add_counter(event.ids.back(),
                                index << 18 | turn << 16 | static_cast<std::uint16_t>(cpu));
      if (!attributes.write_backward) watched_.push_back({counters[site].descriptor(), POLLIN, 0});
    }
  }
  if (const auto* copier = copying_->copier()) {
    for (const auto& [cpu, counter] : copier->outputs())
      events_.front().ids.push_back(counter.id());
  }
  for (auto& event : events_) {
    if (event.attributes.watermark)
      event.attributes.watermark = event.attributes.wakeup_watermark = 0;
  }
  const auto& tracker = events_.back().attributes;
  if (hides_tracker_) {
    take_over_tracking(events_.front().attributes, tracker);
    events_.pop_back();
  }
  add_waking_event();
  for (const auto& event : events_) index_.add(event);
}

// BPF writes its samples, so it is in no plan.
void Sampler::add_waking_event() {
  const auto* copier = copying_->copier();
  if (copier == nullptr || copier->waker_outputs().empty()) return;
  const auto switches = std::ranges::find(events_, switch_event, &events::Event::name);
  events::Event waking{waking_attributes(switches->attributes), {}, std::string(waking_event)};
  for (const auto& [cpu, counter] : copier->waker_outputs()) waking.ids.push_back(counter.id());
  events_.push_back(std::move(waking));
}

// With no pages of their own, trackers share the buffers of samples.
bool Sampler::try_buffers(std::size_t pages, std::size_t tracking_pages) {
  buffers_.clear();
  for (std::size_t index = 0; index < opened_.size(); ++index) {
    const auto& attributes = requests_[index].attributes;
    const auto use = attributes.write_backward                ? Use::overwritten
                     : attributes.task && tracking_pages != 0 ? Use::tracking
                                                              : Use::samples;
    const auto& opened = opened_[index];
    for (std::size_t site = 0; site < opened.sites.size(); ++site) {
      auto& buffer = buffers_[{use, buffer_key(opened.sites[site])}];
      (attributes.task ? buffer.trackers : buffer.samplers).push_back(&opened.counters[site]);
      buffer.trackers_count_losses = (attributes.read_format & PERF_FORMAT_LOST) != 0;
    }
  }
  try {
    for (auto& [key, buffer] : buffers_) {
      buffer.map(key.first == Use::tracking ? tracking_pages : pages,
                 key.first == Use::overwritten ? Mode::overwritten : Mode::drained);
    }
  } catch (const std::system_error& error) {
    if (error.code().value() != EPERM) throw;
    return false;
  }
  for (const auto& [key, buffer] : buffers_) {
    buffer.connect_writers();
    if (key.first != Use::tracking || !requests_.back().attributes.watermark) continue;
    for (const auto* counter : buffer.trackers) eager_descriptors_.insert(counter->descriptor());
  }
  return true;
}

void Sampler::map_buffers(const kernel::Machine& machine, const SamplingRequest& request) {
  const auto any_event = [this](auto test) {
    return std::ranges::any_of(events_, test, &events::Event::attributes);
  };
  const bool is_heavy = any_event([](const perf_event_attr& attributes) {
    return (attributes.sample_type & PERF_SAMPLE_STACK_USER) != 0 ||
           attributes.type == PERF_TYPE_TRACEPOINT;
  });
  // Without times, only one buffer keeps a mapping before its samples.
  const bool must_share = any_event([](const perf_event_attr& attributes) {
    return (attributes.sample_type & PERF_SAMPLE_TIME) == 0;
  });
  std::size_t pages = request.buffer_pages.value_or(
      std::max(is_heavy ? heavy_buffer_bytes : usual_buffer_bytes, copying_->buffer_bytes()) /
      kernel::page_size());
  for (;; pages /= 2) {
    const std::size_t usual =
        requests_.back().attributes.context_switch
            ? pages
            : std::max(tracking_buffer_bytes / kernel::page_size(), pages / 16);
    for (std::size_t tracking = must_share ? 0 : usual; tracking >= least_tracking_pages;
         tracking /= 4) {
      if (try_buffers(pages, tracking)) return;
    }
    if (try_buffers(pages, 0)) return;
    if (request.buffer_pages || pages == 1)
      throw Error(explain_locking(machine, pages, request.buffer_pages.has_value()));
  }
}

void Sampler::connect_copier() {
  const auto* copier = copying_->copier();
  std::size_t bytes = 0;
  for (auto& [key, buffer] : buffers_) {
    if (key.first != Use::samples || !buffer.ring) continue;
    bytes = buffer.ring->size();
    if (copier == nullptr || !copier->outputs().contains(key.second)) continue;
    copier->outputs().at(key.second).share_buffer_of(buffer.owner());
    if (const auto& wakers = copier->waker_outputs(); !wakers.empty())
      wakers.at(key.second).share_buffer_of(buffer.owner());
    buffer.piece_layout = copier->output_layout();
    buffer.codes = &link_->codes;
  }
  if (bytes != 0) copying_->start(bytes);
  link_->sizer = copying_->sizer();
}

void Sampler::adapt_stack_copies() {
  if (!copying_->sizer()) return;
  bool has_lost = false;
  for (auto& [key, buffer] : buffers_) has_lost = buffer.take_overflow() || has_lost;
  const auto size = copying_->adapt(has_lost);
  const std::scoped_lock lock(switch_mutex_);
  for (std::size_t index = 0; size && index < requests_.size(); ++index) {
    if (requests_[index].stack_sizes.empty()) continue;
    requests_[index].attributes.sample_stack_user = *size;
    if (link_->is_sampling()) switch_stack_size(opened_[index], *size);
  }
}

std::vector<Sampler::Writer> Sampler::writers_of(std::size_t event) const {
  std::vector<Writer> writers;
  const auto& opened = opened_[event];
  for (std::size_t index = 0; index < opened.sites.size(); ++index) {
    const auto site = opened.sites[index];
    const auto& ring = buffers_.at({Use::samples, buffer_key(site)}).ring;
    if (ring) writers.push_back({site, &opened.counters[index], &*ring});
  }
  return writers;
}

void Sampler::note_sampling(bool is_on) const {
  if (is_on == link_->is_sampling()) return;
  // Only waits need the time, and the kernel's own clock is slow to read.
  const auto& tracker = requests_.back().attributes;
  const std::uint64_t now = tracker.context_switch ? kernel::event_time(tracker) : 1;
  if (is_on) link_->sampling_start = now;
  link_->sampling_end = is_on ? UINT64_MAX : now;
}

void Sampler::start() const {
  const std::size_t first = starts_paused_ ? sampled_count() : 0;
  enable_events(std::span(requests_).subspan(first), std::span(opened_).subspan(first),
                Start::all_but_workloads);
  note_sampling(!starts_paused_);
  if (interpreters_) interpreters_->look_soon_at(processes_->running());
}

void Sampler::adopt_descendants() const {
  processes_->adopt_descendants();
  if (interpreters_) interpreters_->look_soon_at(processes_->running());
}

void Sampler::set_sampling(bool is_on) const {
  const std::scoped_lock lock(switch_mutex_);
  note_sampling(is_on);
  const auto sampled = std::span(requests_).first(sampled_count());
  is_on ? enable_events(sampled, opened_, Start::all) : disable_events(sampled, opened_);
}

void Sampler::stop() const {
  const std::scoped_lock lock(switch_mutex_);
  note_sampling(false);
  disable_events(requests_, opened_);
}

bool Sampler::wait(std::span<pollfd> others, std::chrono::milliseconds timeout) {
  // An interpreter's frames are copied only once its mapping has been seen.
  constexpr std::chrono::milliseconds brief(2);
  const bool looks_early =
      interpreters_ && !wakes_for_mappings() && timeout > brief && interpreters_->expects_more();
  if (looks_early) timeout = brief;
  watched_.insert(watched_.end(), others.begin(), others.end());
  if (poll(watched_.data(), watched_.size(), static_cast<int>(timeout.count())) < 0 &&
      errno != EINTR) {
    kernel::throw_errno("poll");
  }
  std::ranges::copy(std::span(watched_).last(others.size()), others.begin());
  watched_.resize(watched_.size() - others.size());
  const auto is_ready = [](const pollfd& each) { return each.revents != 0; };
  const auto is_for_mappings = [this](const pollfd& each) {
    return each.revents == POLLIN && eager_descriptors_.contains(each.fd);
  };
  const auto ready = std::ranges::count_if(watched_, is_ready);
  const bool is_due = (ready == 0 && !looks_early) ||
                      ready != std::ranges::count_if(watched_, is_for_mappings) ||
                      std::ranges::any_of(others, is_ready);
  // A counter hangs up once its thread, and all that inherited it, have ended.
  std::erase_if(watched_, [](const pollfd& each) { return (each.revents & POLLHUP) != 0; });
  return is_due;
}

bool Sampler::has_waiting(std::size_t bytes) const {
  return std::ranges::any_of(buffers_, [bytes](const auto& each) {
    const auto& ring = each.second.ring;
    if (!ring || each.first.first == Use::overwritten) return false;
    auto& control = ring->control();
    return std::atomic_ref(control.data_head).load() - control.data_tail >=
           std::min(bytes, ring->size() / 4);
  });
}

// A tracker that the recording does not show leaves its records to the first event.
void Sampler::adopt_tracking(std::span<char> records) {
  const auto& first = events_.front();
  const bool has_ids = (first.attributes.sample_type & PERF_SAMPLE_IDENTIFIER) != 0;
  for (std::size_t offset = 0; offset < records.size();) {
    const kernel::Record record(&records[offset], kernel::ByteOrder::native);
    offset += record.size();
    if (record.type() == PERF_RECORD_SAMPLE || record.type() == stack_piece_record) continue;
    processes_->play(record);
    if (interpreters_) interpreters_->play(record);
    if (hides_tracker_ && has_ids &&
        index_.event_with_id(index_.layout(0).event_id(record).value_or(0)) ==
            perfdata::EventIndex::unknown) {
      const std::uint64_t id = first.ids.empty() ? 0 : first.ids.front();
      std::memcpy(&records[offset - sizeof(id)], &id, sizeof(id));
    }
  }
}

// A blocked thread's sample is settled by a later switch, so off-CPU time needs one order too.
void Sampler::group_buffers(const kernel::Machine& machine, const SamplingRequest& request) {
  const auto is_shared = [](const auto& each) {
    return each.first.first == Use::samples && !each.second.trackers.empty();
  };
  const bool is_in_one_order =
      request.off_cpu || request.is_read_in_order || std::ranges::any_of(buffers_, is_shared);
  std::vector<EventBuffer*> of_samples;
  std::vector<int> cpus;
  for (auto& [key, buffer] : buffers_) {
    if (key.first == Use::overwritten) continue;
    if (key.first == Use::tracking) ++tracking_count_;
    (key.first == Use::tracking || is_in_one_order ? tracked_ : of_samples).push_back(&buffer);
    if (cpus.size() < of_samples.size()) cpus.push_back(key.second);
  }
  groups_ = std::make_unique<RingGroups>(of_samples, plan_draining(machine, request.draining, cpus),
                                         index_, duplicates_);
}

void Sampler::drain_tracked(std::span<EventBuffer* const> buffers, std::string& records) {
  const std::size_t start = records.size();
  std::optional<std::uint64_t> gap;
  for (auto* buffer : buffers) {
    if (!buffer->mark()) continue;
    const std::size_t before = records.size();
    if (const auto since = buffer->drain_into(records, index_))
      gap = std::min(gap.value_or(*since), *since);
    if (!buffer->trackers.empty()) adopt_tracking(std::span(records).subspan(before));
  }
  if (duplicates_.is_on()) duplicates_.remove_duplicates(records, start);
  if (gap) records += processes_->describe_gap(events_, *gap);
}

void Sampler::drain_tracking_into(Round& round) {
  drain_tracked(std::span(tracked_).first(tracking_count_), round.tracked.records);
}

void Sampler::begin_round(Round& round) {
  adapt_stack_copies();
  groups_->mark();
  // Exits count a round late, since the thread's last samples may be among those just marked.
  groups_->note_exits(std::exchange(last_tracked_, {}));
  drain_tracked(tracked_, round.tracked.records);
  if (groups_->size() == 0) return;
  // A record in one buffer may follow from one that had not yet been written to another.
  for (const auto* buffer : tracked_)
    round.settled_time = std::max(round.settled_time, buffer->latest_time());
  drain_tracked(tracked_, round.tracked.records);
  if (duplicates_.is_on()) last_tracked_ = round.tracked.records;
}

std::uint64_t Sampler::snapshot_into(std::string& records) {
  const std::size_t start = records.size();
  std::uint64_t whole_since = 0;
  for (auto& [key, buffer] : buffers_) {
    if (!buffer.ring || key.first != Use::overwritten) continue;
    buffer.owner().pause_output(true);
    const std::size_t oldest = records.size();
    buffer.ring->snapshot_into(records);
    buffer.owner().pause_output(false);
    if (buffer.ring->has_been_full() && records.size() != oldest)
      whole_since =
          std::max(whole_since, index_.time_of({&records[oldest], kernel::ByteOrder::native}));
  }
  if (duplicates_.is_on()) duplicates_.remove_duplicates(records, start);
  return whole_since;
}

Losses Sampler::losses() const {
  // Linux 7.3 counts a few as lost while there is plenty of room, and none is missing.
  const auto had_room = [](const auto& each) {
    const auto& ring = each.second.ring;
    return !ring || (each.first.first != Use::overwritten && !ring->has_been_full());
  };
  if (std::ranges::all_of(buffers_, had_room)) return {};
  Losses losses;
  if (const auto* copier = copying_->copier()) losses.samples = copier->lost_samples();
  for (std::size_t index = 0; index < requests_.size(); ++index) {
    const auto& attributes = requests_[index].attributes;
    if ((attributes.read_format & PERF_FORMAT_LOST) == 0) continue;
    for (const auto& counter : opened_[index].counters)
      (attributes.task ? losses.others : losses.samples) += counter.lost_records();
  }
  return losses;
}

}  // namespace perfhost::capture
