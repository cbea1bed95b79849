#include "engine/rewrite/sched_stat.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "engine/perfdata/encoder.hpp"
#include "engine/perfdata/tracing_data.hpp"
#include "engine/tracepoints/tracepoints.hpp"

namespace perfhost::rewrite {
namespace {

enum class Role { other, switch_out, statistic, exit };

struct EventRole {
  Role role = Role::other;
  const tracepoints::Field* thread = nullptr;  // Of a statistic.
};

// Overwrites one of the words at the head of a sample.
void set_field(std::string& sample, const perf_event_attr& attributes, std::uint64_t field,
               std::string_view word) {
  constexpr std::uint64_t before_time = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID;
  constexpr std::uint64_t before_period = before_time | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |
                                          PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
  const std::uint64_t before =
      attributes.sample_type & (field == PERF_SAMPLE_TIME ? before_time : before_period);
  sample.replace(kernel::record_header_size + 8 * static_cast<std::size_t>(std::popcount(before)),
                 word.size(), word);
}

class SleepMerger final : public Stage {
 public:
  explicit SleepMerger(const Context& context)
      : context_(context), tracepoints_(tracing_data_of(context.metadata())) {
    for (const auto& event : context.metadata().events) roles_.push_back(role_of(event));
    for (const auto& [role, name] : {std::pair(Role::switch_out, "sched:sched_switch"),
                                     {Role::statistic, "sched:sched_stat_sleep or its like"}}) {
      if (std::ranges::count(roles_, role, &EventRole::role) == 0) {
        throw Error(fmt::format("--sched-stat needs a recording with {}", name));
      }
    }
  }

  bool needs_time_order() const override { return true; }

  void take(const Item& item) override {
    const auto& record = item.record;
    if (record.type() != PERF_RECORD_SAMPLE) return pass(item);
    const auto& events = context_.reader.events();
    const std::uint32_t event = events.event_of(record);
    if (event >= roles_.size()) return pass(item);
    const auto& layout = events.layout(event);
    const auto head = layout.head(record);
    switch (roles_[event].role) {
      case Role::other:
        return pass(item);
      case Role::switch_out:
        switches_[head.tid].assign(record.data(), record.size());
        return;
      case Role::exit:
        switches_.erase(head.tid);
        return;
      case Role::statistic:
        const auto thread = roles_[event].thread->value_in(layout.tail(record).raw);
        return merge(static_cast<std::int32_t>(thread.integer), head);
    }
  }

  void finish() override {
    if (has_merged_) return;
    context_.host.warn(
        "no sched_stat sample follows a switch of its thread. The kernel reports sleep only while "
        "the sysctl kernel.sched_schedstats is 1, and in the waker, so record with -a");
  }

 private:
  static tracepoints::TracingData tracing_data_of(const perfdata::Metadata& metadata) {
    const auto feature = metadata.feature(perfdata::Feature::tracing_data);
    return feature ? perfdata::read_tracing_data(feature->rest()) : tracepoints::TracingData();
  }

  EventRole role_of(const events::Event& event) {
    const auto* tracepoint = event.attributes.type == PERF_TYPE_TRACEPOINT
                                 ? tracepoints_.find(event.attributes.config)
                                 : nullptr;
    if (tracepoint == nullptr || tracepoint->system() != "sched") return {};
    const auto require = [&](std::uint64_t fields, std::string_view what) {
      if ((event.attributes.sample_type & fields) == fields) return;
      throw Error(fmt::format("--sched-stat needs {} in the samples of {}", what, event.name));
    };
    constexpr std::uint64_t when = PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD;
    if (tracepoint->name() == "sched_process_exit") return {Role::exit};
    if (tracepoint->name() == "sched_switch") {
      require(when | PERF_SAMPLE_TID, "the thread, time and period");
      return {Role::switch_out};
    }
    const auto* thread = tracepoint->find("pid");
    if (!tracepoint->name().starts_with("sched_stat_") || thread == nullptr) return {};
    require(when | PERF_SAMPLE_RAW, "the time, period and raw data");
    return {Role::statistic, thread};
  }

  void merge(std::int32_t thread, const kernel::SampleHead& statistic) {
    const auto found = switches_.find(thread);
    if (found == switches_.end()) return;
    auto& bytes = found->second;
    const kernel::Record sample(bytes.data(), context_.metadata().order);
    const auto& event = context_.metadata().events[context_.reader.events().event_of(sample)];
    for (const auto& [field, value] :
         {std::pair(PERF_SAMPLE_TIME, statistic.time), {PERF_SAMPLE_PERIOD, statistic.period}}) {
      set_field(bytes, event.attributes, field,
                perfdata::Encoder(sample.order()).u64(value).bytes());
    }
    has_merged_ = true;
    pass({{bytes.data(), sample.order()}, statistic.time});
  }

  const Context& context_;
  tracepoints::Tracepoints tracepoints_;
  std::vector<EventRole> roles_;
  std::unordered_map<std::int32_t, std::string> switches_;  // The last of each thread.
  bool has_merged_ = false;
};

}  // namespace

std::unique_ptr<Stage> make_sleep_merger(const Context& context) {
  return std::make_unique<SleepMerger>(context);
}

}  // namespace perfhost::rewrite
