#include "capture/sampling_plan.hpp"

#include <fmt/core.h>

#include <bit>
#include <perfhost/options.hpp>

#include "kernel/ring_buffer.hpp"
#include "unwind/architecture.hpp"

namespace perfhost::capture {
namespace {

constexpr std::uint64_t default_frequency = 4000;
constexpr std::uint32_t largest_stack_copy = 65528;  // A record's size has 16 bits.

void set_rate(perf_event_attr& attributes, const kernel::Machine& machine,
              const SamplingRequest& request, const Warn& warn) {
  if (request.frequency && request.period) throw UsageError("-F and -c cannot be combined");
  if (request.frequency == 0 || request.period == 0) throw UsageError("-F and -c cannot be 0");
  if (request.period) {
    // No PERF_SAMPLE_PERIOD: with it, the kernel samples every occurrence of a software event.
    attributes.sample_period = *request.period;
    return;
  }
  const auto limit =
      static_cast<std::uint64_t>(machine.setting("perf_event_max_sample_rate").value_or(INT32_MAX));
  const std::uint64_t wanted = request.frequency.value_or(default_frequency);
  if (wanted > limit && wanted != highest_frequency) {
    warn(fmt::format("sampling at {} Hz, not {}: kernel.perf_event_max_sample_rate allows no more",
                     limit, wanted));
  }
  attributes.freq = 1;
  attributes.sample_freq = std::min(wanted, limit);
  attributes.sample_type |= PERF_SAMPLE_PERIOD;
}

void set_call_graph(perf_event_attr& attributes, const CallGraph& graph) {
  if (graph.mode == CallGraph::Mode::none) return;
  attributes.sample_type |= PERF_SAMPLE_CALLCHAIN;
  attributes.sample_max_stack = graph.most_frames;
  if (graph.mode != CallGraph::Mode::dwarf) return;
  const auto cpu = kernel::Machine::architecture();
  const auto* architecture = unwind::find_architecture(cpu);
  if (architecture == nullptr) throw Error("--call-graph dwarf is not supported on " + cpu);
  attributes.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attributes.sample_regs_user = architecture->registers_to_sample;
  attributes.sample_stack_user = graph.stack_bytes;
  attributes.exclude_callchain_user = 1;
}

void track_processes(perf_event_attr& attributes, const CallGraph& graph) {
  attributes.mmap = attributes.mmap2 = attributes.comm = attributes.comm_exec = 1;
  attributes.task = attributes.ksymbol = 1;
  // The kernel reads the id as the file is mapped, so no later rebuild can be taken for it.
  attributes.build_id = 1;
  // perf finds a library's unwinding tables through its data mappings.
  attributes.mmap_data = graph.mode == CallGraph::Mode::dwarf ? 1 : 0;
}

}  // namespace

CallGraph CallGraph::parse(std::string_view text) {
  const auto words = split_list(text);
  const auto mode = words.empty() || words.size() > 2 ? "" : words.front();
  CallGraph graph;
  if (mode == "fp") {
    graph.mode = Mode::frame_pointers;
    if (words.size() == 2) graph.most_frames = parse_number<std::uint16_t>(words[1]);
  } else if (mode == "dwarf") {
    graph.mode = Mode::dwarf;
    if (words.size() == 2) graph.stack_bytes = parse_number<std::uint32_t>(words[1]);
    if (graph.stack_bytes == 0 || graph.stack_bytes > largest_stack_copy) {
      throw Error(fmt::format("a stack copy is from 1 to {} bytes", largest_stack_copy));
    }
    graph.stack_bytes = (graph.stack_bytes + 7) / 8 * 8;
  } else if (text != "no") {
    throw Error(fmt::format("expected fp[,FRAMES] or dwarf[,BYTES], not '{}'", text));
  }
  return graph;
}

std::vector<PlannedEvent> plan_sampling(const kernel::Machine& machine,
                                        const SamplingRequest& request, const Target& target,
                                        const Warn& warn) {
  std::vector<PlannedEvent> plan;
  plan.reserve(request.events.size() + 2);
  for (const auto& event : request.events) plan.push_back({event, target.cpus});
  if (plan.empty()) {
    plan.push_back({events::parse_events("cycles").front(), target.cpus});
    plan.back().request.highest_precision = true;
  }
  const std::size_t sampled_count = plan.size();
  // A program may be started on a CPU that is not sampled, and then move to one that is.
  if (const auto online = machine.online_cpus(); target.cpus != online) {
    plan.push_back({events::parse_events("dummy:u").front(), online});
  }

  perf_event_attr rate{};
  set_rate(rate, machine, request, warn);
  for (std::size_t index = 0; index < plan.size(); ++index) {
    auto& attributes = plan[index].request.attributes;
    attributes.freq = rate.freq;
    attributes.sample_period = rate.sample_period;
    attributes.sample_type = rate.sample_type | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
    if (target.kind == Target::Kind::system) attributes.sample_type |= PERF_SAMPLE_CPU;
    if (plan.size() > 1) attributes.sample_type |= PERF_SAMPLE_IDENTIFIER;
    attributes.read_format = PERF_FORMAT_ID;
    attributes.sample_id_all = attributes.disabled = 1;
    attributes.inherit = target.kind != Target::Kind::threads ? 1 : 0;
    attributes.enable_on_exec = target.kind == Target::Kind::workload ? 1 : 0;
    if (index < sampled_count) set_call_graph(attributes, request.call_graph);
  }
  auto& tracker = plan.size() > sampled_count ? plan.back() : plan.front();
  track_processes(tracker.request.attributes, request.call_graph);
  return plan;
}

std::size_t parse_buffer_pages(std::string_view text) {
  constexpr std::uint64_t largest_buffer = std::uint64_t{1} << 34;
  const auto suffix =
      text.empty() ? std::string_view::npos : std::string_view("BKMG").find(text.back());
  const bool is_size = suffix != std::string_view::npos;
  const std::uint64_t unit = is_size ? std::uint64_t{1} << (10 * suffix) : kernel::page_size();
  const auto count = parse_number<std::uint64_t>(text.substr(0, text.size() - (is_size ? 1 : 0)));
  if (count == 0 || count > largest_buffer / unit) throw Error("a buffer is from 1 page to 16G");
  return std::bit_ceil((count * unit + kernel::page_size() - 1) / kernel::page_size());
}

}  // namespace perfhost::capture
