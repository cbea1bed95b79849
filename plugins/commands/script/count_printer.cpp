#include "count_printer.hpp"

#include <fmt/format.h>

#include <perfhost/printer.hpp>
#include <utility>

namespace perfhost::script {

void CountPrinter::print(const model::Batch& batch) {
  try {
    for (const auto& other : batch.others) {
      if (rounds_ && other.record && rounds_->play(*other.record)) print_round(*rounds_);
    }
  } catch (const kernel::MalformedData& error) {
    throw Error(fmt::format("{} is damaged: {}", recording_.name(), error.what()));
  }
}

void CountPrinter::print_round(const counts::RoundReader& rounds) {
  const auto& filter = recording_.settings().filter;
  if (!(filter.comms + filter.dsos + filter.symbols + filter.pids + filter.tids).empty())
    throw UsageError("of the filters, only --cpu and --time apply to the counts of 'stat record'");
  std::string text;
  if (!std::exchange(has_heading_, true))
    text = "CPU   THREAD             VAL             ENA             RUN            TIME EVENT\n";
  const auto& [elapsed, readings] = rounds.round();
  const auto time = static_cast<std::uint64_t>(elapsed.count());
  for (std::size_t index = 0; index < readings.size(); ++index) {
    const auto& sites = rounds.recording().setup.events[index].sites;
    for (std::size_t site = 0; site < sites.size(); ++site) {
      if (!recording_.filter().is_in_scope(sites[site].cpu, time)) continue;
      const auto [value, enabled, running] = readings[index][site];
      text +=
          fmt::format("{:3} {:8} {:15} {:15} {:15} {:15} {}\n", sites[site].cpu, sites[site].tid,
                      value, enabled, running, time, recording_.events()[index].name);
    }
  }
  write_stdout(text);
}

}  // namespace perfhost::script
