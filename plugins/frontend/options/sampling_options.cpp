#include "frontend/options/sampling_options.hpp"

#include <fmt/format.h>
#include <pwd.h>

#include "engine/events/event_parser.hpp"

namespace perfhost::frontend {

std::vector<events::EventRequest> default_events(events::EventCatalog& catalog) {
  auto cycles = events::parse_events(catalog, "cycles");
  for (auto& event : cycles) event.is_default = event.highest_precision = true;
  return cycles;
}

void declare_rate(Options& options, SamplingRequest& sampling,
                  std::optional<std::size_t>* trace_pages) {
  options.on_value(
      "freq,F", "HZ", "Samples a second, or 'max' (default: 4000)", [&](std::string_view text) {
        sampling.frequency = text == "max" ? highest_frequency : parse_number<std::uint64_t>(text);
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
                       sampling.buffer_pages = parse_buffer_pages(text.substr(0, comma));
                     if (comma != std::string_view::npos)
                       *trace_pages = parse_buffer_pages(text.substr(comma + 1));
                   });
}

void declare_user(Options& options, TargetRequest& target) {
  options.on_value(
      "uid,u", "USER", "Sample all the running processes of this user", [&](std::string_view text) {
        const auto* entry = getpwnam(std::string(text).c_str());
        if (entry == nullptr && text.find_first_not_of("0123456789") != std::string_view::npos) {
          throw Error(fmt::format("there is no user '{}'", text));
        }
        target.user = entry != nullptr ? entry->pw_uid : parse_number<std::uint32_t>(text);
      });
}

}  // namespace perfhost::frontend
