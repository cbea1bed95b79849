#include "frontend/workflows/statistics.hpp"

#include <fmt/format.h>

#include <numeric>

namespace perfhost::frontend {
namespace {

struct Count {
  std::string type;
  std::uint64_t records;
};

std::vector<Count> counts_by_type(const perfdata::Statistics& statistics) {
  auto by_number = statistics.other_records;
  const auto& samples = statistics.samples;
  by_number[PERF_RECORD_SAMPLE] =
      std::accumulate(samples.begin(), samples.end(), statistics.orphan_samples);
  std::vector<Count> counts;
  for (const auto& [type, records] : by_number) {
    if (records == 0) continue;
    const auto name = perfdata::record_type_name(type);
    counts.push_back({name.empty() ? fmt::format("UNKNOWN_{}", type) : std::string(name), records});
  }
  return counts;
}

}  // namespace

std::string statistics_text(const perfdata::Reader& reader) {
  const auto line = [](std::string_view type, std::uint64_t records) {
    return fmt::format("{:>16} events: {:10}", type, records);
  };
  const auto counts = counts_by_type(reader.statistics());
  std::uint64_t total = 0;
  for (const auto& count : counts) total += count.records;
  auto text = "\nAggregated stats:\n" + line("TOTAL", total) + "\n";
  for (const auto& [type, records] : counts) {
    text += fmt::format("{}  ({:4.1f}%)\n", line(type, records),
                        100.0 * static_cast<double>(records) / static_cast<double>(total));
  }
  const auto& samples = reader.statistics().samples;
  for (std::size_t event = 0; event < samples.size(); ++event) {
    if (samples[event] == 0) continue;
    text += fmt::format("{} stats:\n{}\n", reader.metadata().events[event].name,
                        line("SAMPLE", samples[event]));
  }
  return text;
}

TableBuilder statistics_table(const perfdata::Reader& reader) {
  TableBuilder table;
  auto& types = table.add_column("type", "Type");
  auto& records = table.add_column("records", "Records", PERFHOST_COLUMN_UNSIGNED);
  for (const auto& count : counts_by_type(reader.statistics())) {
    types.add_text(count.type);
    records.add_integer(count.records);
  }
  return table;
}

}  // namespace perfhost::frontend
