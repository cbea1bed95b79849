#include "engine/capture/sample/stack_copier.hpp"

#include "abi/sample_layout.hpp"
#include "engine/capture/open/event_forms.hpp"
#include "engine/capture/sample/sampling_plan.hpp"
#include "system/bpf_programs.hpp"

namespace perfhost::capture {

StackCopier::StackCopier(const Host& host) {
  stack_copier_files files{};
  check(host.load<stack_copier>(STACK_COPIER_1, "bpf").table.load(&files));
  program_ = kernel::FileDescriptor(files.program);
  output_map_ = kernel::FileDescriptor(files.outputs);
  limit_map_ = kernel::FileDescriptor(files.limits);
}

// A program on a tracepoint or a probe would run for every process, and filter others' samples.
bool StackCopier::serves(const events::EventRequest& event) {
  return event.attributes.type != PERF_TYPE_TRACEPOINT && !event.pmu.ends_with("probe") &&
         !event.attributes.write_backward;
}

void StackCopier::open_outputs(const perf_event_attr& first, std::span<const int> cpus) {
  events::EventRequest output;
  auto& attributes = output.attributes;
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_BPF_OUTPUT;
  attributes.sample_period = 1;
  attributes.sample_type = (first.sample_type & trailer_fields) | PERF_SAMPLE_RAW;
  attributes.read_format = PERF_FORMAT_LOST;
  attributes.sample_id_all = 1;
  attributes.use_clockid = first.use_clockid;
  attributes.clockid = first.clockid;
  for (const int cpu : cpus) {
    const auto& counter =
        outputs_.emplace(cpu, open_nearest_form(output, {.cpu = cpu})).first->second;
    const int descriptor = counter.descriptor();
    kernel::set_bpf_entry(output_map_.get(), static_cast<std::uint32_t>(cpu), &descriptor);
  }
  piece_offset_ = kernel::SampleLayout(attributes).head_size();
  counts_losses_ = attributes.read_format != 0;
}

// The program drops a sample at the first piece that finds no room.
std::uint64_t StackCopier::lost_samples() const {
  std::uint64_t lost = 0;
  for (const auto& [cpu, counter] : outputs_) lost += counts_losses_ ? counter.lost_records() : 0;
  return lost;
}

void StackCopier::set_limits(const stack_limits& limits) const {
  kernel::set_bpf_entry(limit_map_.get(), 0, &limits);
}

}  // namespace perfhost::capture
