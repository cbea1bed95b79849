#include "engine/sources/hardware-trace/sample_buffer.hpp"

#include <ranges>
#include <utility>

#include "engine/sources/hardware-trace/survey.hpp"

namespace perfhost::hardware_trace {

void SampleBuffer::clear() {
  items_.clear();
  accesses_.clear();
  end_ = words_.data();
}

void SampleBuffer::add_sample(const DecodedEvents::Slot& event, const Moment& moment,
                              const perfhost_step& step, std::uint64_t period,
                              std::string_view payload) {
  if (to_skip_ != 0) [[unlikely]] {
    --to_skip_;
    return;
  }
  const auto has = [&](std::uint64_t field) { return (event.fields & field) != 0; };
  const std::uint8_t mode = is_in_kernel(step.ip != 0 ? step.ip : step.target)
                                ? PERFHOST_MODE_KERNEL
                                : PERFHOST_MODE_USER;
  items_.emplace_back(sources::DecodedSample{
      event.event,
      mode,
      {step.ip, moment.pid, moment.tid, has(PERF_SAMPLE_CPU) ? moment.cpu : -1, moment.time,
       step.target, period},
      step.flow,
      static_cast<std::uint32_t>(moment.flow->calls().size()),
      has(PERF_SAMPLE_CALLCHAIN) ? keep_stack(*moment.flow, step.ip) : kernel::Words(),
      has(PERF_SAMPLE_BRANCH_STACK) ? keep_branches(*moment.flow) : kernel::Words(),
      has(PERF_SAMPLE_RAW) || !payload.empty() ? keep_payload(payload) : std::string_view()});
}

void SampleBuffer::add_operation(const DecodedEvents::Slot& event, const Moment& moment,
                                 const perfhost_step& step) {
  const auto& operation = *static_cast<const perfhost_trace_operation*>(step.data);
  const std::size_t before = items_.size();
  add_sample(event, moment,
             {.ip = step.ip, .target = event.is_branch ? step.target : operation.address},
             event.period);
  if (items_.size() == before) return;  // It was skipped.
  std::get<sources::DecodedSample>(items_.back()).access = &accesses_.emplace_back(
      sources::Access{operation.latency, operation.data_source, operation.physical_address});
}

void SampleBuffer::add_error(events::TraceError error) {
  if (!options_.errors) return;
  ++error_count_;
  items_.emplace_back(std::move(error));
}

kernel::Words SampleBuffer::words_since(const std::uint64_t* start) const {
  return {reinterpret_cast<const char*>(start), static_cast<std::size_t>(end_ - start),
          kernel::ByteOrder::native};
}

kernel::Words SampleBuffer::keep_stack(const ThreadFlow& flow, std::uint64_t ip) {
  const auto* start = end_;
  std::uint64_t context = 0;
  const auto put_frame = [&](std::uint64_t address) {
    const std::uint64_t own = is_in_kernel(address) ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
    if (std::exchange(context, own) != own) *end_++ = own;
    *end_++ = address;
  };
  put_frame(ip);
  for (const auto& call :
       flow.calls() | std::views::reverse | std::views::take(options_.stack_size - 1))
    put_frame(call.return_address);
  return words_since(start);
}

kernel::Words SampleBuffer::keep_branches(const ThreadFlow& flow) {
  const auto* start = end_;
  for (std::size_t age = 0; age < flow.branch_count(); ++age) {
    const auto& [from, to, flags] = flow.branch(age);
    for (const std::uint64_t word : {from, to, flags}) *end_++ = word;
  }
  return words_since(start);
}

// It is padded as in a stored sample, where it follows a size of 32 bits.
std::string_view SampleBuffer::keep_payload(std::string_view payload) {
  const std::size_t words = (payload.size() + 4 + 7) / 8;
  std::fill_n(end_, words, 0);
  auto* bytes = reinterpret_cast<char*>(std::exchange(end_, end_ + words));
  payload.copy(bytes, payload.size());
  return {bytes, 8 * words - 4};
}

}  // namespace perfhost::hardware_trace
