#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <string>
#include <vector>

namespace perfhost::events {

// An event as a recording describes it.
struct Event {
  perf_event_attr attributes{};
  std::vector<std::uint64_t> ids;
  std::string name;
  std::string unit;
  double scale = 1;
  bool is_decoded = false;  // Its samples are made from a hardware trace as that is read.

  bool has(std::uint64_t any_field) const { return (attributes.sample_type & any_field) != 0; }
  bool has_stacks() const { return has(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER); }

  // It takes no samples, and is there for the records of mappings and threads.
  bool is_dummy() const { return is_software(PERF_COUNT_SW_DUMMY); }

  bool is_page_fault() const {
    return is_software(PERF_COUNT_SW_PAGE_FAULTS) || is_software(PERF_COUNT_SW_PAGE_FAULTS_MIN) ||
           is_software(PERF_COUNT_SW_PAGE_FAULTS_MAJ);
  }

  // Its samples are single branches, each to its `address`.
  bool is_every_branch() const {
    return attributes.type == PERF_TYPE_HARDWARE && !attributes.freq &&
           attributes.config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS &&
           attributes.sample_period == 1 && has(PERF_SAMPLE_ADDR);
  }

  bool is_software(std::uint64_t config) const {
    return attributes.type == PERF_TYPE_SOFTWARE && attributes.config == config;
  }
};

}  // namespace perfhost::events
