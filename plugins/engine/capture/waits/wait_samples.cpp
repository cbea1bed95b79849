#include "engine/capture/waits/wait_samples.hpp"

#include <algorithm>
#include <bit>

#include "abi/records.hpp"

namespace perfhost::capture {

WaitSamples::WaitSamples(std::span<const events::Event> events)
    : attributes_(events.back().attributes), layout_(attributes_) {
  std::ranges::transform(events.last(3), ids_.begin(),
                         [](const auto& event) { return event.ids.front(); });
  if (!events.front().ids.empty()) ids_.back() = events.front().ids.front();
}

std::string WaitSamples::make(const kernel::SampleHead& head, std::string_view chain) const {
  const auto has = [this](std::uint64_t fields) { return attributes_.sample_type & fields; };
  const auto blanks = [&](std::uint64_t fields) {
    return 8 * static_cast<std::size_t>(std::popcount(has(fields)));
  };
  const kernel::Words words(chain.data(), chain.size() / 8, kernel::ByteOrder::native);
  const bool is_in_kernel = words.size() > 1 && words[0] == PERF_CONTEXT_KERNEL;
  kernel::ByteWriter body;
  body.zeros(blanks(PERF_SAMPLE_IDENTIFIER)).u64(head.ip).i32(head.pid).i32(head.tid);
  body.zeros(blanks(PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID));
  if (has(PERF_SAMPLE_CPU) != 0) body.i32(head.cpu).u32(0);
  body.zeros(blanks(PERF_SAMPLE_PERIOD));
  if (has(PERF_SAMPLE_CALLCHAIN) != 0) body.u64(words.size()).append(chain);
  if (has(PERF_SAMPLE_RAW) != 0) body.u32(4).u32(0);
  body.zeros(blanks(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER | PERF_SAMPLE_WEIGHT_TYPE |
                    PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_REGS_INTR |
                    PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE |
                    PERF_SAMPLE_CODE_PAGE_SIZE));
  return kernel::make_record(PERF_RECORD_SAMPLE,
                             is_in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
                             body.bytes());
}

void WaitSamples::append(const std::string& sample, Kind kind, std::uint64_t time,
                         std::uint64_t period, std::string& out) const {
  out += sample;
  layout_.restamp(&out[out.size() - sample.size()], ids_.at(static_cast<std::size_t>(kind)), time,
                  period);
}

}  // namespace perfhost::capture
