#include "engine/rewrite/trace_samples.hpp"

#include <utility>

#include "engine/perfdata/flow_note.hpp"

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
    if (record.type() == PERF_RECORD_SAMPLE) {
      const std::uint32_t event = context_.reader.events().event_of(record);
      if (event == perfdata::EventIndex::unknown) return;
      if (context_.metadata().events[event].is_decoded) return take_decoded(item);
      if (strips_) return;
    }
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
    auto body = item.record.body().rest();
    body.remove_suffix(sizeof(perfdata::FlowNote));
    const auto stored = kernel::make_record(PERF_RECORD_SAMPLE, item.record.misc(), body);
    pass({{stored.data(), kernel::ByteOrder::native}, item.time});
  }

  const Context& context_;
  bool strips_;
  bool has_waiting_ = false;  // Records with times, since the last two rounds.
};

}  // namespace

std::unique_ptr<Stage> make_trace_replacer(const Context& context, bool strips) {
  return std::make_unique<TraceReplacer>(context, strips);
}

}  // namespace perfhost::rewrite
