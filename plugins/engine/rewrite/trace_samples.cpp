#include "engine/rewrite/trace_samples.hpp"

#include <utility>

namespace perfhost::rewrite {
namespace {

bool is_part_of_trace(std::uint32_t type) {
  return type == perfdata::auxtrace_record || type == perfdata::auxtrace_info_record ||
         type == PERF_RECORD_AUX || type == PERF_RECORD_ITRACE_START ||
         type == PERF_RECORD_AUX_OUTPUT_HW_ID;
}

class TraceReplacer final : public Stage {
 public:
  TraceReplacer(const Context& context, bool strips) : context_(context), strips_(strips) {}

  bool needs_time_order() const override { return true; }

  void take(const Item& item) override {
    const auto& record = item.record;
    if (is_part_of_trace(record.type())) return;
    if (item.is_decoded) return take_decoded(item);
    if (record.type() == PERF_RECORD_SAMPLE &&
        (strips_ || context_.reader.events().event_of(record) == perfdata::EventIndex::unknown))
      return;
    has_waiting_ = has_waiting_ || item.time != 0;
    pass(item);
  }

 private:
  void take_decoded(const Item& item) {
    // perf plays a sample without a time at once. Two rounds make it play the mappings first.
    if (item.time == 0 && std::exchange(has_waiting_, false)) {
      const auto round = kernel::make_record(perfdata::finished_round_record, 0, {});
      for (int count = 0; count < 2; ++count) pass({{round.data(), kernel::ByteOrder::native}});
    }
    pass(item);
  }

  const Context& context_;
  bool strips_;
  bool has_waiting_ = false;  // Records with times, since the last two rounds.
};

}  // namespace

std::unique_ptr<Stage> make_trace_replacer(const Context& context, bool strips) {
  return std::make_unique<TraceReplacer>(context, strips);
}

std::string encode_sample(const sources::DecodedSample& sample, const events::Event& event) {
  const auto& head = sample.head;
  kernel::ByteWriter body;
  body.u64(event.ids.front()).u64(head.ip).i32(head.pid).i32(head.tid);
  if (event.has(PERF_SAMPLE_TIME)) body.u64(head.time);
  body.u64(head.address);
  if (event.has(PERF_SAMPLE_CPU)) body.i32(head.cpu).u32(0);
  if (event.has(PERF_SAMPLE_PERIOD)) body.u64(head.period);
  if (event.has(PERF_SAMPLE_CALLCHAIN))
    body.u64(sample.call_chain.size()).append(sample.call_chain.bytes());
  if (event.has(PERF_SAMPLE_RAW)) body.u32(sample.payload.size()).append(sample.payload);
  if (event.has(PERF_SAMPLE_BRANCH_STACK))
    body.u64(sample.branches.size() / 3).append(sample.branches.bytes());
  if (const auto* access = sample.access) {
    body.u64(access->weight).u64(access->data_source);
    if (event.has(PERF_SAMPLE_PHYS_ADDR)) body.u64(access->physical_address);
  }
  return kernel::make_record(PERF_RECORD_SAMPLE, sample.mode, body.bytes());
}

}  // namespace perfhost::rewrite
