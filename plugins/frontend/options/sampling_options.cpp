#include "frontend/options/sampling_options.hpp"

#include <fmt/format.h>

#include "engine/events/event_parser.hpp"
#include "support/units.hpp"

namespace perfhost::frontend {

std::vector<events::EventRequest> default_events(events::EventCatalog& catalog) {
  auto cycles = events::parse_events(catalog, "cycles");
  for (auto& event : cycles) event.is_default = event.highest_precision = true;
  return cycles;
}

void declare_rate(Options& options, capture::SamplingRequest& sampling,
                  std::optional<std::size_t>* trace_pages) {
  options.on_value(
      "freq,F", "HZ", "Samples a second, or 'max' (default: 4000)", [&](std::string_view text) {
        sampling.frequency =
            text == "max" ? capture::highest_frequency : parse_number<std::uint64_t>(text);
      });
  options.value("count,c", sampling.period, "N", "Take a sample every N events");
  const std::string help = "Each CPU's buffer, in pages or as a size such as 8M";
  const bool has_traces = trace_pages != nullptr;
  options.on_value("mmap-pages,m", has_traces ? "[PAGES][,PAGES]" : "PAGES",
                   has_traces ? help + ", and\nthat of a hardware trace" : help,
                   [&sampling, trace_pages](std::string_view text) {
                     const auto comma =
                         trace_pages != nullptr ? text.find(',') : std::string_view::npos;
                     if (comma != 0)
                       sampling.buffer_pages = capture::parse_buffer_pages(text.substr(0, comma));
                     if (comma != std::string_view::npos)
                       *trace_pages = capture::parse_buffer_pages(text.substr(comma + 1));
                   });
}

void declare_snapshots(Options& options, capture::TraceRequest& trace) {
  options.custom("snapshot,S", PERFHOST_VALUE_ATTACHED, "[e][BYTES]",
                 "Keep a hardware trace only up to each SIGUSR2; with e, also\nup to the end",
                 [&trace](const Options::Use& use) {
                   auto text = use.value.value_or("");
                   trace.takes_snapshots = !use.negated;
                   trace.takes_last_snapshot = text.starts_with('e');
                   text.remove_prefix(trace.takes_last_snapshot ? 1 : 0);
                   trace.snapshot_bytes = text.empty() ? SIZE_MAX : parse_size(text, 1);
                 });
  options.custom("aux-sample", PERFHOST_VALUE_ATTACHED, "BYTES",
                 "Keep a hardware trace only up to each sample of the group that\nit leads: the "
                 "last 4K, or so many bytes",
                 [&trace](const Options::Use& use) {
                   trace.sample_bytes = use.negated ? 0 : parse_size(use.value.value_or("4K"), 1);
                   if (!use.negated && trace.sample_bytes == 0)
                     throw UsageError("the size cannot be 0");
                 });
}

}  // namespace perfhost::frontend
