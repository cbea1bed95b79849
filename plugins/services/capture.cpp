// The capture interface.
#include <poll.h>

#include <chrono>

#include "engine/capture/count/counter_set.hpp"
#include "engine/capture/open/supervisor.hpp"
#include "engine/capture/output/provenance.hpp"
#include "engine/capture/sample/sampling_thread.hpp"
#include "engine/events/event_parser.hpp"
#include "frontend/options/sampling_options.hpp"
#include "frontend/options/target_options.hpp"
#include "frontend/workflows/live_records.hpp"
#include "open_recording.hpp"

struct perfhost_counters {
  perfhost_counters(const perfhost::kernel::Machine& machine,
                    std::vector<perfhost::events::EventRequest> requests,
                    const perfhost::capture::Target& target)
      : set(machine, std::move(requests), target, {}) {}

  perfhost::capture::CounterSet set;
  std::vector<perfhost::counts::CountedEvent> events = set.events();
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};

namespace perfhost::services {

namespace {

capture::TargetRequest target_of(const perfhost_target& given) {
  capture::TargetRequest target{.system_wide = given.is_system_wide != 0};
  if (given.pids != nullptr) frontend::add_processes(target, given.pids);
  if (given.tids != nullptr) frontend::add_ids(target.tids, given.tids);
  if (given.cpus != nullptr) target.cpus = kernel::parse_cpu_list(given.cpus);
  return target;
}

std::vector<std::string> command_of(const perfhost_target& target) {
  std::vector<std::string> words;
  for (const auto* word = target.command; word != nullptr && *word != nullptr; ++word)
    words.emplace_back(*word);
  return words;
}

capture::SamplingRequest sampling_of(const Host& host, const kernel::Machine& machine,
                                     const perfhost_sampling_request& given) {
  events::EventCatalog catalog(host, machine);
  capture::SamplingRequest request{.events = given.events != nullptr
                                                 ? events::parse_events(catalog, given.events)
                                                 : frontend::default_events(catalog)};
  request.host = host;
  if (given.frequency != 0) request.frequency = given.frequency;
  if (given.period != 0) request.period = given.period;
  if (given.call_graph != nullptr) request.call_graph = capture::CallGraph::parse(given.call_graph);
  request.content.fields |= PERF_SAMPLE_CPU;
  request.content.switches = given.records_switches != 0;
  return request;
}

class SampledRecording final : public perfhost_recording {
 public:
  SampledRecording(const Host& host, const perfhost_sampling_request& request,
                   const perfhost_open_request& reading)
      : warn_([host](const std::string& message) { host.warn(message); }),
        supervisor_(warn_),
        sampling_(machine_, sampling_of(host, machine_, request),
                  start_target(received(request.target)), warn_),
        records_(host, machine_,
                 {sampling_.sampler().events(),
                  capture::describe_recording(machine_, {host}, sampling_.sampler().requests()),
                  settings_for(host, reading), sampling_.sampler().link()},
                 [this] { return next_records(); }),
        recording_(records_.make_source(host)),
        present_(sampling_.describe_present(sampling_.sampler().events())) {
    supervisor_.start();
  }

  query::Recording& get() override { return recording_; }
  int exit_status() const override { return exit_status_.value_or(0); }

 private:
  capture::Target start_target(const perfhost_target& target) {
    return resolve_target(
        machine_, target_of(target),
        supervisor_.prepare(command_of(target), kernel::Workload::Output::inherited));
  }

  std::optional<std::string_view> next_records() {
    constexpr int interval_in_milliseconds = 50;
    if (exit_status_) return std::nullopt;
    drained_ = std::exchange(present_, {});
    if (!drained_.empty()) return drained_;
    pollfd signals{supervisor_.descriptor(), POLLIN};
    poll(&signals, 1, interval_in_milliseconds);
    if (supervisor_.should_stop()) sampling_.stop();
    auto [records, is_last] = sampling_.take();
    if (is_last) exit_status_ = supervisor_.finish();
    return drained_ = std::move(records);
  }

  kernel::Machine machine_ = kernel::Machine::from_environment();
  capture::Warn warn_;
  capture::Supervisor supervisor_;
  capture::SamplingThread sampling_;
  frontend::LiveRecords records_;
  query::Recording recording_;
  std::string present_;  // The records of what ran before.
  std::string drained_;
  std::optional<int> exit_status_;
};

}  // namespace

perfhost_status sample(const perfhost_host* host, const perfhost_sampling_request* request,
                       const perfhost_open_request* reading, perfhost_recording** opened) {
  return guarded(
      [&] { *opened = new SampledRecording(Host(host), received(request), received(reading)); });
}

perfhost_status open_counters(const perfhost_host* host, const char* names,
                              const perfhost_target* foreign, perfhost_counters** opened) {
  return guarded([&] {
    const auto target = received(foreign);
    if (!command_of(target).empty()) throw Error("counters are for processes that are running");
    const auto machine = kernel::Machine::from_environment();
    events::EventCatalog catalog(Host(host), machine);
    auto counters = std::make_unique<perfhost_counters>(
        machine, events::parse_events(catalog, names),
        resolve_target(machine, target_of(target), std::nullopt));
    counters->set.enable(capture::Start::all);
    *opened = counters.release();
  });
}

perfhost_status read_counters(perfhost_counters* counters, void* visitor,
                              perfhost_status (*visit)(void*, const perfhost_count*)) {
  return guarded([&] {
    const auto round =
        counters->set.read(std::chrono::steady_clock::now() - counters->start, std::nullopt);
    for (std::size_t index = 0; index < counters->events.size(); ++index) {
      perfhost_count count{sizeof(count), borrow(counters->events[index].request.name)};
      for (const auto& reading : round.readings[index]) {
        count.value += reading.value;
        count.nanoseconds_enabled += reading.enabled;
        count.nanoseconds_running += reading.running;
      }
      check(visit(visitor, &count));
    }
  });
}

void close_counters(perfhost_counters* counters) { delete counters; }

}  // namespace perfhost::services
