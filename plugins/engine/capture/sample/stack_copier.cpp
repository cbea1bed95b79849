#include "engine/capture/sample/stack_copier.hpp"

#include "abi/sample_layout.hpp"
#include "engine/capture/open/event_forms.hpp"
#include "engine/capture/sample/sampling_plan.hpp"
#include "system/bpf_programs.hpp"

namespace perfhost::capture {

namespace {

kernel::Counter open_output(events::EventRequest& event, int cpu,
                            const kernel::FileDescriptor& map) {
  auto counter = open_nearest_form(event, {.cpu = cpu});
  const int descriptor = counter.descriptor();
  kernel::set_bpf_entry(map.get(), &cpu, &descriptor);
  return counter;
}

}  // namespace

StackCopier::StackCopier(const Host& host, Programs wanted) {
  stack_copier_files files{};
  check(host.load<stack_copier>(STACK_COPIER_1, "bpf")
            .table.load(static_cast<std::uint32_t>(wanted.to_ulong()), &files));
  for (std::size_t index = 0; index < programs_.size(); ++index)
    programs_.at(index) = kernel::FileDescriptor(files.programs[index]);
  output_map_ = kernel::FileDescriptor(files.outputs);
  waker_map_ = kernel::FileDescriptor(files.waker_outputs);
  limit_map_ = kernel::FileDescriptor(files.limits);
  plan_map_ = kernel::FileDescriptor(files.plans);
}

bool StackCopier::is_shared_event(const events::EventRequest& event) {
  return event.attributes.type == PERF_TYPE_TRACEPOINT || event.pmu.ends_with("probe");
}

// A probe may pass for a tracepoint, but takes another kind of program.
void StackCopier::attach_to_shared(const kernel::Counter& counter) const {
  try {
    counter.set_bpf_program(program(STACK_COPIER_AT_TRACEPOINTS));
  } catch (const std::system_error&) {
    counter.set_bpf_program(program(STACK_COPIER_AT_PROBES));
  }
}

void StackCopier::add_interpreter(const list_key& program, const list_plan& plan) const {
  kernel::set_bpf_entry(plan_map_.get(), &program, &plan);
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
  for (const int cpu : cpus) outputs_.emplace(cpu, open_output(output, cpu, output_map_));
  output_layout_.emplace(attributes);
  counts_losses_ = attributes.read_format != 0;
}

void StackCopier::open_wakers(const perf_event_attr& attributes,
                              const kernel::WakingTracepoint& tracepoint) {
  events::EventRequest output{.attributes = attributes, .names_privilege = true};
  for (const auto& [cpu, other] : outputs_)
    waker_outputs_.emplace(cpu, open_output(output, cpu, waker_map_));
  perf_event_attr holder{
      .type = PERF_TYPE_TRACEPOINT, .size = sizeof(holder), .config = tracepoint.id};
  holder.disabled = 1;
  waking_.emplace(holder, kernel::Site{.tid = 0}).set_bpf_program(program(STACK_COPIER_WAKERS));
  woken_offset_ = static_cast<std::uint32_t>(tracepoint.woken_offset);
}

// The program drops a sample at the first piece that finds no room.
std::uint64_t StackCopier::lost_samples() const {
  std::uint64_t lost = 0;
  for (const auto& [cpu, counter] : outputs_) lost += counts_losses_ ? counter.lost_records() : 0;
  return lost;
}

void StackCopier::set_limits(std::uint32_t known, std::uint32_t guessed) const {
  const stack_limits limits{known, guessed, woken_offset_};
  const std::uint32_t only_key = 0;
  kernel::set_bpf_entry(limit_map_.get(), &only_key, &limits);
}

}  // namespace perfhost::capture
