#include "engine/capture/sample/trace_request.hpp"

#include <fmt/format.h>

#include <array>

#include "engine/capture/sample/recorder.hpp"
#include "engine/sources/hardware-trace/decoder.hpp"
#include "perf/ring_buffer.hpp"
#include "system/pmu.hpp"

namespace perfhost::capture {
namespace {

void find_traced_event(const Host& host, std::span<const events::EventRequest> events,
                       TraceRequest& trace) {
  for (std::size_t index = 0; index < events.size(); ++index) {
    const auto& pmu = events[index].pmu;
    const auto decoder = pmu.empty() ? std::nullopt : hardware_trace::Decoder::for_pmu(host, pmu);
    if (!decoder) continue;
    if (trace.decoder) throw UsageError("a recording can hold only one hardware trace");
    if (decoder->table.write_info == nullptr) {
      throw Error(fmt::format("the decoder '{}' cannot record", decoder->name));
    }
    trace.decoder = std::make_shared<hardware_trace::Decoder>(*decoder);
    trace.event = index;
  }
}

void refuse_conflicts(const RecordRequest& request, const events::EventRequest& event) {
  const auto& sampling = request.sampling;
  const auto conflicts = std::to_array<std::pair<bool, const char*>>({
      {sampling.off_cpu, "--off-cpu"},
      {sampling.content.clock.has_value(), "-k"},
      {event.sampling.overwrite.value_or(sampling.overwrite), "--overwrite (see -S)"},
      {request.files.compression_level != 0, "-z"},
      {request.files.appends, "--append"},
  });
  for (const auto& [is_given, option] : conflicts) {
    if (is_given)
      throw UsageError(fmt::format("'{}' cannot be recorded with {}", event.name, option));
  }
}

void choose_buffers(RecordRequest& request, const events::EventRequest& event) {
  auto& target = request.target;
  if (request.trace.decoder->can(PERFHOST_DECODER_PER_THREAD)) {
    if (target.system_wide || !target.cpus.empty()) {
      throw UsageError("'" + event.name + "' follows threads, and cannot be used with -a or -C");
    }
    target.per_thread = true;
  }
  request.trace.is_per_cpu = !target.per_thread;
  if (target.per_thread) return;
  // Only these tell whose turn it was on a CPU.
  request.sampling.content.fields |= PERF_SAMPLE_CPU;
  request.sampling.content.switches = true;
}

// A PMU that samples by itself has a period, and the fields that are asked for may change its
// terms.
void pass_on_sampling(const SamplingRequest& sampling, events::EventRequest& event) {
  auto& attributes = event.attributes;
  const bool is_fixed = event.sampling.fixes_rate;
  if (is_fixed ? attributes.freq != 0 : sampling.frequency && sampling.events.size() == 1) {
    throw UsageError(fmt::format(
        "'{}' has no frequency: give the operations between samples with -c", event.name));
  }
  if (!is_fixed) attributes.sample_period = sampling.period.value_or(0);
  attributes.sample_type |= sampling.content.fields;
}

// The kernel gives the trace only the room that is left in a record of 64 KiB.
void require_room(const RecordRequest& request, const events::EventRequest& member) {
  constexpr std::size_t room = 60 << 10;
  constexpr std::size_t largest_with_stacks = 4 << 10;  // The longest unwound stack takes the rest.
  const auto& graph = request.sampling.call_graph;
  const auto& terms = member.sampling;
  const bool copies_stack = terms.call_graph.empty()
                                ? graph.copies_stack()
                                : CallGraph::parse(terms.call_graph).copies_stack();
  const std::size_t bytes = request.trace.sample_bytes;
  if (bytes > room) throw UsageError("--aux-sample is at most 60K");
  if (copies_stack && (bytes > largest_with_stacks ||
                       bytes + terms.stack_size.value_or(graph.stack_bytes) > room)) {
    throw UsageError(
        "a sample has no room for so much trace and stack: use --call-graph fp, or take stacks "
        "from the trace with --itrace=ig");
  }
}

void put_trace_in_samples(RecordRequest& request) {
  const auto& trace = request.trace;
  auto& events = request.sampling.events;
  const auto& name = events[trace.event].name;
  const std::size_t end = events::end_of_group(events, trace.event);
  if (trace.takes_snapshots) throw UsageError("--aux-sample cannot be combined with -S");
  if (events[trace.event].samples_group)
    throw UsageError("with the modifier S, no member would take samples for --aux-sample");
  if (!trace.decoder->can(PERFHOST_DECODER_IN_SAMPLES))
    throw UsageError(fmt::format("the trace of '{}' cannot be put in samples: use -S", name));
  if (events[trace.event].is_member || end == trace.event + 1) {
    throw UsageError(fmt::format(
        "--aux-sample needs a group that the trace leads, as in -e '{{{},branch-misses:u}}'",
        name));
  }
  if (trace.pages && *trace.pages * kernel::page_size() < trace.sample_bytes)
    throw UsageError("-m,PAGES is smaller than --aux-sample");
  for (std::size_t member = trace.event + 1; member < end; ++member) {
    require_room(request, events[member]);
    events[member].attributes.sample_type |= PERF_SAMPLE_AUX;
    events[member].attributes.aux_sample_size = static_cast<std::uint32_t>(trace.sample_bytes);
  }
}

}  // namespace

perfhost_trace_setup TraceRequest::setup(std::uint64_t given_config) const {
  return {sizeof(perfhost_trace_setup),
          is_per_cpu,
          takes_snapshots,
          pmu_folder.c_str(),
          given_config,
          {},
          sample_bytes};
}

void plan_trace(const Host& host, const kernel::Machine& machine, RecordRequest& request) {
  auto& trace = request.trace;
  find_traced_event(host, request.sampling.events, trace);
  if (!trace.decoder) {
    if (trace.is_drained() && !trace.pages) return;
    throw UsageError(
        "-S, --aux-sample and -m,PAGES need an event that makes a hardware trace, such as "
        "intel_pt//");
  }
  auto& event = request.sampling.events[trace.event];
  refuse_conflicts(request, event);
  if (trace.sample_bytes != 0) put_trace_in_samples(request);
  choose_buffers(request, event);
  for (const auto& pmu : kernel::list_pmus(machine)) {
    if (pmu.name == event.pmu) trace.pmu_folder = pmu.folder;
  }
  // A snapshot or a full buffer stops the event, so another must report the mappings.
  request.sampling.may_pause = true;
  request.sampling.content.keeps_kernel_clock = true;  // A trace's ticks convert to no other.
  if (trace.decoder->can(PERFHOST_DECODER_OPERATIONS)) {
    pass_on_sampling(request.sampling, event);
  } else {
    event.attributes.sample_period = 1;
  }
  event.sampling = {.fixes_rate = true, .call_graph = "no"};
  event.attributes.freq = 0;
  if (trace.decoder->table.configure != nullptr) {
    const auto setup = trace.setup(event.given_config);
    trace.decoder->call(&perfhost_decoder::configure, &setup, &event.attributes);
  }
}

}  // namespace perfhost::capture
