// Keys on what the kernel noted with each sample.
#include <fmt/format.h>
#include <linux/perf_event.h>

#include <array>
#include <bit>
#include <perfhost/options.hpp>
#include <perfhost/sort_key.hpp>

#include "support/units.hpp"

namespace {

using perfhost::Sample;

constexpr std::uint64_t second = 1'000'000'000;

// The start of the sample's slice of time, in nanoseconds.
class TimeKey {
 public:
  static constexpr auto column_type = PERFHOST_COLUMN_UNSIGNED;

  TimeKey(const perfhost::Profile& /*profile*/, const perfhost::Host& host)
      : shows_nanoseconds_(host.flag("ns")) {
    if (const auto setting = host.option("time-quantum", "sort.time-quantum"))
      step_ =
          setting->parse([](std::string_view text) { return perfhost::parse_duration(text, 1); });
  }

  std::uint64_t value(const Sample& sample) const { return sample.time - sample.time % step_; }

  perfhost::KeyText describe(std::uint64_t time) const {
    const auto text = fmt::format("{}.{:09}", time / second, time % second);
    return {{}, step_ % 1000 == 0 && !shows_nanoseconds_ ? text.substr(0, text.size() - 3) : text};
  }

 private:
  bool shows_nanoseconds_;
  std::uint64_t step_ = second / 10;
};

// The period, rounded down to its three highest bits: less than a fifth is lost.
struct PeriodRangeKey {
  static constexpr auto column_type = PERFHOST_COLUMN_UNSIGNED;

  explicit PeriodRangeKey(const perfhost::Profile& /*profile*/) {}
  static std::uint64_t value(const Sample& sample) {
    const std::uint64_t period = sample.count > 1 ? sample.period / sample.count : sample.period;
    const auto dropped = std::bit_width(period >> 3);
    return period >> dropped << dropped;
  }
  static perfhost::KeyText describe(std::uint64_t /*least*/) { return {}; }
};

std::string as_number(std::uint64_t /*value*/) { return {}; }
std::string as_address(std::uint64_t value) { return fmt::format("{:#x}", value); }

std::string as_page_size(std::uint64_t bytes) {
  if (bytes == 0) return "N/A";
  std::string_view units = "BKMGTPE";
  for (; bytes % 1024 == 0; units.remove_prefix(1)) bytes /= 1024;
  return fmt::format("{}{}", bytes, units.front());
}

std::string as_transaction(std::uint64_t flags) {
  constexpr std::array names = {"EL",    "TX",  "SYNC",      "ASYNC",
                                "RETRY", "CON", "CAP-WRITE", "CAP-READ"};
  std::string text;
  for (std::size_t bit = 0; bit < names.size(); ++bit) {
    if ((flags >> bit & 1U) != 0) text.append(text.empty() ? "" : " ").append(names.at(bit));
  }
  if (const std::uint64_t code = flags >> PERF_TXN_ABORT_SHIFT) text += fmt::format(" :{:x}", code);
  return text.empty() ? "-" : text;
}

template <auto Field, std::string (*Label)(std::uint64_t) = as_number, std::uint32_t Flags = 0>
struct FieldKey {
  static constexpr auto column_type = PERFHOST_COLUMN_UNSIGNED;
  static constexpr auto flags = Flags;

  explicit FieldKey(const perfhost::Profile& /*profile*/) {}
  std::uint64_t value(const Sample& sample) const { return sample.*Field; }
  perfhost::KeyText describe(std::uint64_t value) const { return {{}, Label(value)}; }
};

template <auto Field>
using CostKey = FieldKey<Field, as_number, PERFHOST_KEY_DESCENDS>;
template <auto Field>
using SummedKey = FieldKey<Field, as_number, PERFHOST_KEY_DESCENDS | PERFHOST_KEY_IS_SUMMED>;

using perfhost::sort_key;

}  // namespace

PERFHOST_PLUGIN(
    perfhost::option(PERFHOST_SORT_KEY_1, "time-quantum", "TIME",
                     "The step of the key 'time' (default: 100ms)"),
    perfhost::option(PERFHOST_SORT_KEY_1, "ns", "", "Show the key 'time' to the nanosecond"),
    concurrent(sort_key<TimeKey>("time", "Time", "The slice of time, by --time-quantum")),
    concurrent(
        sort_key<PeriodRangeKey>("period_range", "Period From",
                                 "The period of one sample, in four ranges for each doubling")),
    concurrent(sort_key<FieldKey<&Sample::ip, as_address>>(
        "addr", "Address", "The instruction's address in its process")),
    concurrent(sort_key<CostKey<&Sample::weight>>("local_weight", "Local Weight",
                                                  "The cost of one sample, such as a latency")),
    concurrent(sort_key<SummedKey<&Sample::weight>>(
        "weight", "Weight", "A sample's cost, such as a latency, summed over the row")),
    concurrent(sort_key<CostKey<&Sample::instruction_latency>>(
        "local_ins_lat", "Local INSTR Latency", "The instruction's latency in cycles")),
    concurrent(sort_key<SummedKey<&Sample::instruction_latency>>(
        "ins_lat", "INSTR Latency", "An instruction's latency in cycles, summed over the row")),
    concurrent(sort_key<CostKey<&Sample::stage_latency>>("local_p_stage_cyc",
                                                         "Local Pipeline Stage Cycle",
                                                         "The cycles in a stage of the pipeline")),
    concurrent(sort_key<SummedKey<&Sample::stage_latency>>(
        "p_stage_cyc", "Pipeline Stage Cycle",
        "The cycles in a stage of the pipeline, summed over the row")),
    concurrent(sort_key<FieldKey<&Sample::transaction, as_transaction>>(
        "transaction", "Transaction", "Why a memory transaction aborted")),
    concurrent(sort_key<FieldKey<&Sample::physical_address, as_address>>(
        "phys_daddr", "Data Physical Address", "The data's physical address")),
    concurrent(sort_key<FieldKey<&Sample::data_page_size, as_page_size>>(
        "data_page_size", "Data Page Size", "The size of the data's page")),
    concurrent(sort_key<FieldKey<&Sample::code_page_size, as_page_size>>(
        "code_page_size", "Code Page Size", "The size of the instruction's page")))
