#include "engine/capture/sample/trace_request.hpp"

#include <fmt/format.h>

#include <array>

#include "engine/capture/sample/recorder.hpp"
#include "engine/sources/hardware-trace/decoder.hpp"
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

}  // namespace

perfhost_trace_setup TraceRequest::setup(std::uint64_t given_config) const {
  return {sizeof(perfhost_trace_setup), is_per_cpu, takes_snapshots, pmu_folder.c_str(),
          given_config};
}

void plan_trace(const Host& host, const kernel::Machine& machine, RecordRequest& request) {
  auto& trace = request.trace;
  find_traced_event(host, request.sampling.events, trace);
  if (!trace.decoder) {
    if (!trace.takes_snapshots && !trace.pages) return;
    throw UsageError(
        "-S and -m,PAGES need an event that makes a hardware trace, such as intel_pt//");
  }
  auto& event = request.sampling.events[trace.event];
  refuse_conflicts(request, event);
  choose_buffers(request, event);
  for (const auto& pmu : kernel::list_pmus(machine)) {
    if (pmu.name == event.pmu) trace.pmu_folder = pmu.folder;
  }
  // A snapshot or a full buffer stops the event, so another must report the mappings.
  request.sampling.may_pause = true;
  request.sampling.content.keeps_kernel_clock = true;  // A trace's ticks convert to no other.
  event.sampling = {.fixes_rate = true, .call_graph = "no"};
  event.attributes.freq = 0;
  event.attributes.sample_period = 1;
  if (trace.decoder->table.configure != nullptr) {
    const auto setup = trace.setup(event.given_config);
    trace.decoder->call(&perfhost_decoder::configure, &setup, &event.attributes);
  }
}

}  // namespace perfhost::capture
