#include "engine/sources/hardware-trace/record_writer.hpp"

#include <bit>
#include <ranges>

#include "engine/perfdata/flow_note.hpp"

namespace perfhost::decoding {
namespace {

std::uint64_t pair_of(std::int32_t first, std::int32_t second) {
  return std::bit_cast<std::uint64_t>(std::array{first, second});
}

}  // namespace

void RecordWriter::clear() {
  records_.clear();
  end_ = words_.data();
}

void RecordWriter::add_sample(const DecodedEvents::Slot& event, const Moment& moment,
                              const perfhost_step& step, std::uint64_t period,
                              std::string_view payload) {
  if (to_skip_ != 0) [[unlikely]] {
    --to_skip_;
    return;
  }
  const std::uint64_t fields = event.fields;
  auto* start = end_++;
  put(event.id);
  put(step.ip);
  put(pair_of(moment.pid, moment.tid));
  if ((fields & PERF_SAMPLE_TIME) != 0) put(moment.time);
  put(step.target);
  if ((fields & PERF_SAMPLE_CPU) != 0) put(pair_of(moment.cpu, 0));
  if ((fields & PERF_SAMPLE_PERIOD) != 0) put(period);
  if ((fields & PERF_SAMPLE_CALLCHAIN) != 0) put_stack(*moment.flow, step.ip);
  if ((fields & PERF_SAMPLE_RAW) != 0) put_payload(payload);
  if ((fields & PERF_SAMPLE_BRANCH_STACK) != 0) put_branches(*moment.flow);
  const auto depth = static_cast<std::uint32_t>(moment.flow->calls().size());
  put(std::bit_cast<std::uint64_t>(perfdata::FlowNote{step.flow, depth}));
  const bool in_kernel = is_in_kernel(step.ip != 0 ? step.ip : step.target);
  const std::uint16_t mode = in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
  const auto size = static_cast<std::uint16_t>(8 * (end_ - start));
  *start = std::bit_cast<std::uint64_t>(perf_event_header{PERF_RECORD_SAMPLE, mode, size});
  records_.push_back({moment.time, reinterpret_cast<const char*>(start)});
}

void RecordWriter::put_stack(const ThreadFlow& flow, std::uint64_t ip) {
  auto* count = end_++;
  std::uint64_t context = 0;
  const auto put_frame = [&](std::uint64_t address) {
    const std::uint64_t own = is_in_kernel(address) ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
    if (std::exchange(context, own) != own) put(own);
    put(address);
  };
  put_frame(ip);
  for (const auto& call :
       flow.calls() | std::views::reverse | std::views::take(choice_.stack_size - 1)) {
    put_frame(call.return_address);
  }
  *count = static_cast<std::uint64_t>(end_ - count - 1);
}

// Its size comes first, in 32 bits, and counts the padding.
void RecordWriter::put_payload(std::string_view payload) {
  const std::size_t words = (payload.size() + 4 + 7) / 8;
  const auto size = static_cast<std::uint32_t>(8 * words - 4);
  end_[words - 1] = 0;
  std::memcpy(end_, &size, sizeof(size));
  payload.copy(reinterpret_cast<char*>(end_) + sizeof(size), payload.size());
  end_ += words;
}

void RecordWriter::put_branches(const ThreadFlow& flow) {
  put(flow.branch_count());
  for (std::size_t age = 0; age < flow.branch_count(); ++age) {
    const auto& [from, to, flags] = flow.branch(age);
    for (const std::uint64_t word : {from, to, flags}) put(word);
  }
}

void RecordWriter::add_error(const perfdata::TraceError& error) {
  if (!choice_.errors) return;
  ++error_count_;
  const auto bytes = error.record();
  auto* start = reinterpret_cast<char*>(end_);
  end_ += bytes.copy(start, bytes.size()) / 8;
  records_.push_back({error.origin.time, start});
}

}  // namespace perfhost::decoding
