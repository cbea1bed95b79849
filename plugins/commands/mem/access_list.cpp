#include "access_list.hpp"

#include <fmt/format.h>

#include <perfhost/printer.hpp>

#include "engine/dump/value_text.hpp"

namespace perfhost::mem {

void print_accesses(Recording& recording, const ListStyle& style) {
  const auto profile = recording.profile();
  const bool is_physical = style.accesses.physical_addresses;
  write_stdout(fmt::format("# PID, TID, IP, ADDR, {}{}LOCAL WEIGHT, DSRC, SYMBOL\n",
                           is_physical ? "PHYS ADDR, " : "",
                           style.accesses.page_sizes ? "DATA PAGE SIZE, " : ""));
  while (const auto samples = recording.read()) {
    std::string text;
    const auto out = std::back_inserter(text);
    for (std::uint32_t row = 0; row < samples->size(); ++row) {
      const auto sample = (*samples)[row];
      const auto symbol = profile.symbol(profile.location(sample.location).symbol);
      if (symbol.unknown && style.hides_unresolved) continue;
      const auto thread = profile.thread(sample.thread);
      const auto& gap = style.separator;
      fmt::format_to(out, "{1}{0}{2}{0}{3:#x}{0}{4:#x}{0}", gap, thread.pid, thread.tid, sample.ip,
                     sample.address);
      if (is_physical) fmt::format_to(out, "{:#018x}{}", sample.physical_address, gap);
      if (style.accesses.page_sizes) text += dump::size_text(sample.data_page_size) + gap;
      const auto path = profile.file(symbol.file).path;
      fmt::format_to(out, "{1}{0}{2:#x}{0}{3}:{4}\n", gap, sample.weight, sample.data_source,
                     path == "[unknown]" ? "???" : path, symbol.unknown ? "???" : symbol.name);
    }
    write_stdout(text);
  }
}

}  // namespace perfhost::mem
