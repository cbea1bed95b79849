#include "engine/capture/sample/sampling_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <perfhost/options.hpp>
#include <set>

#include "engine/capture/sample/own_samples.hpp"
#include "engine/capture/waits/wait_plan.hpp"
#include "engine/events/generic_events.hpp"
#include "engine/events/modifiers.hpp"
#include "engine/unwind/architecture.hpp"
#include "perf/ring_buffer.hpp"
#include "support/units.hpp"

namespace perfhost::capture {
namespace {

using events::EventRequest;

constexpr std::uint64_t default_frequency = 4000;

std::uint64_t allowed_frequency(const kernel::Machine& machine, std::uint64_t wanted, bool insists,
                                const Warn& warn) {
  const auto limit =
      static_cast<std::uint64_t>(machine.setting("perf_event_max_sample_rate").value_or(INT32_MAX));
  if (wanted > limit && wanted != highest_frequency) {
    if (insists) {
      throw Error(fmt::format("cannot sample at {} Hz: kernel.perf_event_max_sample_rate allows {}",
                              wanted, limit));
    }
    warn(fmt::format("sampling at {} Hz, not {}: kernel.perf_event_max_sample_rate allows no more",
                     limit, wanted));
  }
  return std::min(wanted, limit);
}

// A term that the user wrote comes first, then -c and -F, then the event's own default.
void set_rate(EventRequest& event, const SamplingRequest& request) {
  auto& attributes = event.attributes;
  if (!event.sampling.fixes_rate &&
      (request.period || request.frequency || attributes.sample_period == 0)) {
    attributes.freq = !request.period;
    attributes.sample_period =
        request.period.value_or(request.frequency.value_or(default_frequency));
  }
  if (attributes.sample_period == 0 && !event.is_member)
    throw UsageError("'" + event.name + "' would take no samples: its period or frequency is 0");
  // With PERF_SAMPLE_PERIOD, the kernel ignores the fixed period of a software event.
  if (attributes.freq) {
    attributes.sample_type |= PERF_SAMPLE_PERIOD;
  } else if (attributes.sample_period != 1) {
    attributes.sample_type &= ~std::uint64_t{PERF_SAMPLE_PERIOD};
  }
}

CallGraph call_graph_of(const events::SamplingTerms& terms, CallGraph graph) {
  if (!terms.call_graph.empty()) graph.mode = CallGraph::parse(terms.call_graph).mode;
  if (terms.max_stack && graph.mode == CallGraph::Mode::none)
    graph.mode = CallGraph::Mode::frame_pointers;
  graph.most_frames = terms.max_stack.value_or(graph.most_frames);
  if (terms.stack_size) {
    if (!graph.copies_stack())
      throw UsageError("the term stack-size needs call-graph=dwarf or auto");
    graph.stack_bytes = CallGraph::parse(fmt::format("dwarf,{}", *terms.stack_size)).stack_bytes;
    graph.has_size = true;
  }
  return graph;
}

// Only a user who asks for copies of the stack is refused for want of an unwinder.
CallGraph nearest_possible(CallGraph graph, const Warn& warn) {
  const auto cpu = kernel::Machine::architecture();
  if (!graph.copies_stack() || unwind::find_architecture(cpu) != nullptr) return graph;
  if (graph.mode == CallGraph::Mode::dwarf)
    throw Error("stacks cannot be unwound on " + cpu + ": use -g, which follows frame pointers");
  warn("stacks cannot be unwound on " + cpu + ", so they follow frame pointers alone");
  return {.mode = CallGraph::Mode::frame_pointers, .most_frames = graph.most_frames};
}

// IBS and PEBS give the address of an earlier instruction, with the stack of the interrupt.
void avoid_precision_with_copies(EventRequest& event, const Warn& warn) {
  const auto& attributes = event.attributes;
  if (attributes.sample_stack_user == 0) return;
  if (event.is_default) event.highest_precision = false;
  if ((attributes.precise_ip != 0 || event.highest_precision) &&
      attributes.type != PERF_TYPE_SOFTWARE && attributes.type != PERF_TYPE_TRACEPOINT &&
      attributes.type != PERF_TYPE_BREAKPOINT) {
    warn(fmt::format(
        "'{}' is precise, so its address may not go with the stack that is copied, and callers "
        "can be wrong: leave out the p or P, or use --call-graph fp",
        event.name));
  }
}

// The CPU keeps the calls that have not returned, in the place of its last branches.
void ask_for_calls(perf_event_attr& attributes) {
  if (attributes.branch_sample_type != 0)
    throw UsageError("--call-graph lbr uses the record of branches, so it cannot go with -b or -j");
  if (attributes.type == PERF_TYPE_SOFTWARE || attributes.type == PERF_TYPE_TRACEPOINT ||
      attributes.type == PERF_TYPE_BREAKPOINT)
    throw UsageError("--call-graph lbr needs a hardware event: use --call-graph auto");
  attributes.sample_type |= PERF_SAMPLE_BRANCH_STACK;
  attributes.branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
                                  PERF_SAMPLE_BRANCH_NO_FLAGS | PERF_SAMPLE_BRANCH_NO_CYCLES |
                                  PERF_SAMPLE_BRANCH_HW_INDEX;
}

void set_call_graph(EventRequest& event, const CallGraph& graph, const Content& content) {
  auto& attributes = event.attributes;
  if (graph.mode == CallGraph::Mode::none) return;
  attributes.sample_type |= PERF_SAMPLE_CALLCHAIN;
  attributes.sample_max_stack = graph.most_frames;
  attributes.exclude_callchain_kernel = !content.kernel_frames;
  attributes.exclude_callchain_user = !content.user_frames;
  if (!content.user_frames) return;  // The modes differ only in how they find those.
  if (graph.mode == CallGraph::Mode::branches) ask_for_calls(attributes);
  event.adapts_stack_copy = graph.mode == CallGraph::Mode::automatic && !graph.has_size;
  const auto* architecture = unwind::find_architecture(kernel::Machine::architecture());
  if (architecture == nullptr) return;
  if (!graph.copies_stack()) {
    // Frame pointers pass over the caller of a function that has not saved its return address.
    attributes.sample_regs_user |= architecture->link_register_mask;
    if (attributes.sample_regs_user != 0) attributes.sample_type |= PERF_SAMPLE_REGS_USER;
    return;
  }
  attributes.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  if (graph.mode == CallGraph::Mode::automatic && attributes.sample_regs_user != 0) {
    throw UsageError("--call-graph auto keeps no user registers: use dwarf or fp with --user-regs");
  }
  attributes.sample_regs_user |= architecture->registers_to_sample;
  attributes.sample_stack_user = graph.stack_bytes;
  attributes.exclude_callchain_user = graph.mode == CallGraph::Mode::dwarf;
}

void set_content(perf_event_attr& attributes, const Content& content) {
  const auto if_any = [](std::uint64_t mask, std::uint64_t field) { return mask != 0 ? field : 0; };
  attributes.sample_type |= content.fields | if_any(content.branches, PERF_SAMPLE_BRANCH_STACK) |
                            if_any(content.user_registers, PERF_SAMPLE_REGS_USER) |
                            if_any(content.interrupt_registers, PERF_SAMPLE_REGS_INTR);
  attributes.sample_type &= ~content.dropped_fields;
  attributes.branch_sample_type = content.branches;
  attributes.sample_regs_user = content.user_registers;
  attributes.sample_regs_intr = content.interrupt_registers;
  attributes.use_clockid = content.clock || !content.keeps_kernel_clock;
  attributes.clockid = attributes.use_clockid ? content.clock.value_or(CLOCK_MONOTONIC) : 0;
  attributes.inherit_stat = content.thread_counts;
  if (content.thread_counts) attributes.read_format |= kernel::reading_format;
}

// The kernel would take a sample of every such event, whatever its period. Readers find a fixed
// period in the attributes, so -P loses nothing.
void keep_fixed_period(perf_event_attr& attributes) {
  const bool is_clock =
      attributes.type == PERF_TYPE_SOFTWARE && attributes.config <= PERF_COUNT_SW_TASK_CLOCK;
  const bool is_software = attributes.type == PERF_TYPE_SOFTWARE ||
                           attributes.type == PERF_TYPE_TRACEPOINT ||
                           attributes.type == PERF_TYPE_BREAKPOINT;
  if (is_software && !is_clock && !attributes.freq && attributes.sample_period > 1)
    attributes.sample_type &= ~std::uint64_t{PERF_SAMPLE_PERIOD};
}

bool inherits(const SamplingRequest& request, const Target& target) {
  return request.inherit && target.kind != Target::Kind::threads &&
         target.cpus.front() != kernel::any_cpu;
}

void set_sampling(EventRequest& event, const SamplingRequest& request, const Target& target) {
  if (event.tool != events::Tool::none) {
    throw UsageError("'" + event.name + "' can be counted with stat, but not sampled");
  }
  auto& attributes = event.attributes;
  set_rate(event, request);
  attributes.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  if (target.kind == Target::Kind::system) attributes.sample_type |= PERF_SAMPLE_CPU;
  attributes.read_format = PERF_FORMAT_ID | (request.content.thread_counts ? 0 : PERF_FORMAT_LOST);
  set_content(attributes, request.content);
  keep_fixed_period(attributes);
  if (event.sampling.time == true) attributes.sample_type |= PERF_SAMPLE_TIME;
  if (event.sampling.time == false) attributes.sample_type &= ~std::uint64_t{PERF_SAMPLE_TIME};
  attributes.sample_id_all = 1;
  attributes.inherit = event.inherit.value_or(inherits(request, target));
  attributes.enable_on_exec = target.kind == Target::Kind::workload && !request.starts_paused;
  attributes.write_backward = event.sampling.overwrite.value_or(request.overwrite);
}

// With S, the leader alone takes samples, and they carry the counts of the whole group.
void set_group_reading(std::span<EventRequest> group, const Content& content) {
  if (!group.front().samples_group) return;
  for (auto& event : group) {
    auto& attributes = event.attributes;
    attributes.sample_type = group.front().attributes.sample_type | PERF_SAMPLE_READ;
    attributes.read_format &= ~std::uint64_t{PERF_FORMAT_LOST};
    if (group.size() > 1) attributes.read_format |= PERF_FORMAT_GROUP;
    if (content.running_times) attributes.read_format |= kernel::reading_format;
    if (!event.is_member) continue;
    attributes.sample_period = attributes.freq = 0;
    attributes.sample_regs_user = group.front().attributes.sample_regs_user;
    attributes.sample_stack_user = group.front().attributes.sample_stack_user;
  }
}

// It must see every process start and map its files, wherever and whenever that happens.
bool can_track(const EventRequest& event, const SamplingRequest& request, const Target& target) {
  const auto& attributes = event.attributes;
  return event.cpus.empty() && event.cgroup.empty() && !attributes.write_backward &&
         !request.may_pause && event.sampling.time != false &&
         (attributes.inherit || !inherits(request, target));
}

EventRequest make_tracker(const SamplingRequest& request, const Target& target) {
  auto dummy = events::numbered_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
  dummy.name = "dummy:u";
  events::apply_modifiers("u", "", dummy);
  const auto& content = request.content;
  set_sampling(dummy,
               {.period = 1,
                .content = {.fields = content.fields & PERF_SAMPLE_CPU,
                            .clock = content.clock,
                            .keeps_kernel_clock = content.keeps_kernel_clock},
                .inherit = request.inherit},
               target);
  return dummy;
}

void track_processes(perf_event_attr& attributes, const SamplingRequest& request, bool with_data) {
  attributes.mmap = attributes.mmap2 = attributes.comm = attributes.comm_exec = 1;
  attributes.task = attributes.ksymbol = 1;
  // The kernel reads the id as the file is mapped, so no later rebuild can be taken for it.
  attributes.build_id = request.content.maps_build_ids;
  attributes.mmap_data = with_data;
  attributes.context_switch = request.content.switches || request.off_cpu;
  attributes.namespaces = request.content.namespaces;
  attributes.cgroup = (request.content.fields & PERF_SAMPLE_CGROUP) != 0;
  // Less than any mapping's record. Switches are far too many to wake for.
  attributes.watermark = request.wakes_for_mappings && !attributes.context_switch;
  attributes.wakeup_watermark = attributes.watermark ? 80 : 0;
}

// Its records must pass for the other's.
void imitate(perf_event_attr& tracker, const perf_event_attr& other) {
  tracker.sample_type = other.sample_type & trailer_fields;
  tracker.inherit = other.inherit;
}

}  // namespace

void take_over_tracking(perf_event_attr& attributes, const perf_event_attr& tracker) {
  attributes.mmap = attributes.mmap2 = attributes.comm = attributes.comm_exec = attributes.task = 1;
  attributes.ksymbol = tracker.ksymbol;
  attributes.build_id = tracker.build_id;
  attributes.mmap_data = tracker.mmap_data;
  attributes.context_switch = tracker.context_switch;
  attributes.namespaces = tracker.namespaces;
  attributes.cgroup = tracker.cgroup;
}

CallGraph CallGraph::parse(std::string_view text) {
  const auto words = split_list(text);
  const auto mode = words.empty() || words.size() > 2 ? "" : words.front();
  CallGraph graph;
  if (mode == "fp") {
    graph.mode = Mode::frame_pointers;
    if (words.size() == 2) graph.most_frames = parse_number<std::uint16_t>(words[1]);
  } else if (mode == "dwarf" || mode == "auto") {
    graph.mode = mode == "auto" ? Mode::automatic : Mode::dwarf;
    graph.has_size = words.size() == 2;
    if (graph.has_size) graph.stack_bytes = parse_number<std::uint32_t>(words[1]);
    if (graph.stack_bytes == 0 || graph.stack_bytes > largest_stack_copy) {
      throw Error(fmt::format("a stack copy is from 1 to {} bytes", largest_stack_copy));
    }
    graph.stack_bytes = (graph.stack_bytes + 7) / 8 * 8;
    if (mode == "auto") graph.stack_bytes = std::max(graph.stack_bytes, 2 * token_stack_copy);
  } else if (text == "lbr") {
    graph.mode = Mode::branches;
  } else if (text != "no") {
    throw Error(
        fmt::format("expected auto[,BYTES], fp[,FRAMES], dwarf[,BYTES] or lbr, not '{}'", text));
  }
  return graph;
}

SamplingPlan plan_sampling(const kernel::Machine& machine, const SamplingRequest& request,
                           const Target& target, const Warn& warn) {
  if (request.frequency && request.period) throw UsageError("-F and -c cannot be combined");
  if (request.frequency == 0 || request.period == 0) throw UsageError("-F and -c cannot be 0");
  if (!request.content.user_frames && !request.content.kernel_frames)
    throw UsageError("--user-callchains and --kernel-callchains cannot be combined");
  if (request.off_cpu && !request.takes_samples)
    throw UsageError("--off-cpu and --no-samples cannot be combined");
  if (request.draining.places_threads() &&
      (request.off_cpu || request.overwrite || target.cpus.front() == kernel::any_cpu)) {
    throw UsageError(
        "--threads and --affinity cannot go with --off-cpu, --overwrite or --per-thread");
  }
  auto plan = request.events;
  std::set<std::string> warnings;
  const Warn warn_once = [&](const std::string& message) {
    if (warnings.insert(message).second) warn(message);
  };
  bool maps_data = (request.content.fields & PERF_SAMPLE_ADDR) != 0;
  for (auto& event : plan) {
    auto& attributes = event.attributes;
    maps_data = maps_data || (attributes.sample_type & PERF_SAMPLE_ADDR) != 0;
    set_sampling(event, request, target);
    if (request.takes_samples) {
      set_call_graph(event,
                     nearest_possible(call_graph_of(event.sampling, request.call_graph), warn_once),
                     request.content);
    } else {
      attributes.sample_period = attributes.freq = 0;
    }
    avoid_precision_with_copies(event, warn);
    // perf finds a library's unwinding tables through its data mappings.
    maps_data =
        maps_data || (attributes.exclude_callchain_user && attributes.sample_stack_user != 0);
    if (attributes.freq)
      attributes.sample_freq = allowed_frequency(machine, attributes.sample_freq,
                                                 request.insists_on_frequency, warn_once);
  }
  for (std::size_t leader = 0, end = 0; leader < plan.size(); leader = end) {
    end = events::end_of_group(plan, leader);
    set_group_reading(std::span(plan).subspan(leader, end - leader), request.content);
  }
  if (request.content.running_times && std::ranges::none_of(plan, &EventRequest::samples_group))
    warn("--running-time is for events with the modifier S, and there is none");
  if (request.excludes_recorder) exclude_recorder(machine, plan);
  if (request.off_cpu) add_switch_event(plan);
  // A program may be started on a CPU that is not sampled, and then move to one that is.
  const bool is_everywhere =
      target.cpus.front() == kernel::any_cpu || target.cpus == machine.online_cpus();
  const bool hides_tracker = is_everywhere && can_track(plan.front(), request, target);
  plan.push_back(make_tracker(request, target));
  track_processes(plan.back().attributes, request, maps_data);
  // Ids also tell apart the two counters that a thread may get while its process is attached to.
  if (plan.size() > (hides_tracker ? 2 : 1) || target.kind == Target::Kind::processes ||
      request.off_cpu) {
    for (auto& event : plan) event.attributes.sample_type |= PERF_SAMPLE_IDENTIFIER;
  }
  if (hides_tracker) imitate(plan.back().attributes, plan.front().attributes);
  return {std::move(plan), hides_tracker};
}

std::size_t parse_buffer_pages(std::string_view text) {
  constexpr std::uint64_t largest_buffer = std::uint64_t{1} << 34;
  const std::uint64_t page = kernel::page_size();
  std::uint64_t bytes = 0;
  try {
    if (!text.starts_with('0')) bytes = parse_size(text, page);
  } catch (const UsageError&) {
    throw UsageError("expected a number of pages, or a size such as 8M");
  }
  if (bytes == 0 || bytes > largest_buffer) throw Error("a buffer is from 1 page to 16G");
  return std::bit_ceil((bytes + page - 1) / page);
}

}  // namespace perfhost::capture
