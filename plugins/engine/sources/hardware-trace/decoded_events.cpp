#include "engine/sources/hardware-trace/decoded_events.hpp"

#include <algorithm>

#include "engine/events/generic_events.hpp"

namespace perfhost::hardware_trace {
namespace {

// Far from the kernel's ids, as perf has them.
constexpr std::uint64_t id_distance = 1'000'000'000;

perf_event_attr attributes_like(const perf_event_attr& traced, bool has_times, bool is_per_cpu) {
  perf_event_attr attributes{.type = PERF_TYPE_HARDWARE, .size = sizeof(perf_event_attr)};
  attributes.sample_period = 1;
  attributes.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                           PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD;
  if (has_times) attributes.sample_type |= PERF_SAMPLE_TIME;
  if (is_per_cpu) attributes.sample_type |= PERF_SAMPLE_CPU;
  attributes.read_format = PERF_FORMAT_ID;
  attributes.exclude_user = traced.exclude_user;
  attributes.exclude_kernel = traced.exclude_kernel;
  attributes.exclude_hv = traced.exclude_hv;
  attributes.exclude_host = traced.exclude_host;
  attributes.exclude_guest = traced.exclude_guest;
  attributes.sample_id_all = traced.sample_id_all;
  return attributes;
}

}  // namespace

DecodedEvents::DecodedEvents(const Trace& trace, const ItraceOptions& choice,
                             const perfdata::Metadata& metadata, bool is_per_cpu)
    : first_event_(metadata.events.size()) {
  const auto traced = std::ranges::find(metadata.events, trace.traits().pmu_type,
                                        [](const auto& event) { return event.attributes.type; });
  if (traced == metadata.events.end()) throw Error("the recording has no event of its PMU");
  if ((metadata.events.front().attributes.sample_type & PERF_SAMPLE_IDENTIFIER) == 0) {
    throw Error("the recording's events lack PERF_SAMPLE_IDENTIFIER");
  }
  auto attributes = attributes_like(traced->attributes,
                                    trace.traits().timing == PERFHOST_TIMING_STEPS, is_per_cpu);
  first_id_ = id_distance + (traced->ids.empty() ? 0 : traced->ids.front());
  if (!trace.decoder().can(PERFHOST_DECODER_OPERATIONS)) {
    add_flow(trace.decoder(), choice, attributes);
    return;
  }
  attributes.sample_type |= PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC |
                            (traced->attributes.sample_type & PERF_SAMPLE_PHYS_ADDR);
  add_operations(trace.decoder(), choice, attributes);
}

DecodedEvents::Slot DecodedEvents::add(perf_event_attr attributes, std::uint64_t config,
                                       const std::string& name) {
  attributes.config = config;
  all.push_back({.attributes = attributes,
                 .ids = {first_id_ + all.size()},
                 .name = name.empty() ? events::name_from_attributes(attributes) : name,
                 .is_decoded = true});
  return {all.back().ids.front(), attributes.sample_type,
          static_cast<std::uint32_t>(first_event_ + all.size() - 1)};
}

void DecodedEvents::add_operations(const Decoder& decoder, const ItraceOptions& choice,
                                   perf_event_attr attributes) {
  if (choice.has_period && choice.unit != ItraceOptions::Unit::instructions)
    throw Error("it holds sampled operations, so a period in --itrace counts those, as in i10i");
  const auto kinds = decoder.events();
  own.resize(std::min<std::size_t>(kinds.size(), 32));
  // The profile of all operations is first, for the formats that show one event.
  for (std::size_t index = 0; index < own.size(); ++index) {
    if (kinds[index].letter != 'i' || !choice.instructions) continue;
    auto thinned = attributes;
    thinned.sample_period = choice.has_period ? choice.period : 1;
    own[index] = add(thinned, kinds[index].config, kinds[index].name);
    own[index].period = thinned.sample_period;
  }
  for (std::size_t index = 0; index < own.size(); ++index) {
    const auto& kind = kinds[index];
    const bool is_branch = kind.letter == 'b';
    if (is_branch ? !choice.branches : choice.own_events.find(kind.letter) == std::string::npos)
      continue;
    own[index] = add(attributes, kind.config, kind.name);
    own[index].is_branch = is_branch;
  }
}

void DecodedEvents::add_flow(const Decoder& decoder, const ItraceOptions& choice,
                             perf_event_attr attributes) {
  if (choice.branches && decoder.can(PERFHOST_DECODER_BRANCHES)) {
    branches = add(attributes, PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
  }
  if (decoder.can(PERFHOST_DECODER_BRANCHES)) {
    if (choice.stack_size != 0) attributes.sample_type |= PERF_SAMPLE_CALLCHAIN;
    if (choice.branch_stack_size != 0) attributes.sample_type |= PERF_SAMPLE_BRANCH_STACK;
  }
  if (choice.instructions && decoder.can(PERFHOST_DECODER_INSTRUCTIONS)) {
    attributes.sample_period = choice.period;
    instructions = add(attributes, PERF_COUNT_HW_INSTRUCTIONS);
  }
  attributes.sample_period = 1;
  attributes.sample_type &= ~std::uint64_t{PERF_SAMPLE_PERIOD};
  if (choice.transactions && decoder.can(PERFHOST_DECODER_TRANSACTIONS)) {
    transactions = add(attributes, PERF_COUNT_HW_INSTRUCTIONS, "transactions");
  }
  attributes.type = PERFHOST_DECODER_EVENT_TYPE;
  attributes.sample_type |= PERF_SAMPLE_RAW;
  for (const auto& event : decoder.events()) {
    const bool is_wanted = choice.own_events.find(event.letter) != std::string::npos;
    own.push_back(is_wanted ? add(attributes, event.config, event.name) : Slot());
    own.back().only_changes = event.only_changes != 0;
  }
}

}  // namespace perfhost::hardware_trace
