#include "recording_checks.hpp"

#include <fmt/format.h>

#include <perfhost/printer.hpp>

namespace perfhost::script {

void warn_of_absent_fields(query::Recording& recording, const SampleStyle& style) {
  bool lacks_cpu = false;
  for (std::uint32_t id = 0; id < recording.events().size(); ++id) {
    const auto& recorded = recording.events()[id];
    const auto& attributes = recorded.attributes;
    // What was counted, or only follows processes, has no samples to print.
    if ((attributes.sample_type & ~std::uint64_t{PERF_SAMPLE_IDENTIFIER}) == 0 ||
        (attributes.type == PERF_TYPE_SOFTWARE && attributes.config == PERF_COUNT_SW_DUMMY)) {
      continue;
    }
    if (style.fields_of(recorded)[trace] && recording.tracepoint(id) == nullptr)
      recording.host().warn("the recording lacks the format of " + recorded.name);
    lacks_cpu = lacks_cpu || style.fields.leaves_out_cpu(recorded);
  }
  if (lacks_cpu) recording.host().warn("the field 'cpu' is left out: record with --sample-cpu");
}

void require_all_branches(const query::Recording& recording) {
  const auto has_all = [](const events::Event& recorded) {
    const std::uint64_t kinds = recorded.attributes.branch_sample_type;
    return recorded.has(PERF_SAMPLE_BRANCH_STACK) &&
           (kinds == 0 || (kinds & PERF_SAMPLE_BRANCH_ANY) != 0);
  };
  if (std::ranges::none_of(recording.events(), has_all)) {
    throw Error(
        "the field 'brstackinsn' needs all the last branches: record with -b, or read a hardware "
        "trace with --itrace=il");
  }
}

// The lines are those that scripts expect of perf.
void check_order(query::Recording& recording) {
  std::uint64_t previous = 0;
  std::uint64_t misordered = 0;
  while (const auto* batch = recording.next()) {
    for (const std::uint64_t now : std::span(batch->time).first(batch->count)) {
      if (now < previous) {
        write_to(stderr, fmt::format("Samples misordered, previous: {} this: {}\n", previous, now));
        ++misordered;
      }
      previous = now;
    }
  }
  write_to(stderr, fmt::format("Misordered timestamps: {}\n", misordered));
}

}  // namespace perfhost::script
