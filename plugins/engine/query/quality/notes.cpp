#include "engine/query/quality/notes.hpp"

#include <fmt/format.h>

#include "engine/query/recording.hpp"
#include "support/printable.hpp"

namespace perfhost::query {
namespace {

bool is_minor(const Flaw& flaw) {
  if (flaw.kind == FlawKind::lost) return flaw.percent < notable_percent;
  return !flaw.is_notable && flaw.kind != FlawKind::incomplete;
}

std::string options_of(const model::ReadSettings& settings) {
  const auto& filter = settings.filter;
  std::string options;
  for (const auto& [name, value] :
       {std::pair("event", filter.events), std::pair("comms", filter.comms),
        std::pair("dsos", filter.dsos), std::pair("symbols", filter.symbols),
        std::pair("pid", filter.pids), std::pair("tid", filter.tids), std::pair("cpu", filter.cpus),
        std::pair("time", filter.time)}) {
    if (!value.empty()) options += fmt::format(" --{} {}", name, value);
  }
  for (const auto& [name, value] : settings.stack_filters)
    options += fmt::format(" --{} {}", name, value);
  return options;
}

}  // namespace

std::vector<Note> notes_on(Recording& recording, const Quality& quality) {
  std::vector<Note> notes;
  for (const auto& flaw : quality.flaws(recording)) {
    notes.push_back({static_cast<std::uint32_t>(flaw.kind), is_minor(flaw),
                     std::string(name_of(flaw.kind)), flaw.description, flaw.fix});
  }
  const auto add = [&](std::string text) {
    notes.push_back({PERFHOST_NOTE_FILTERED, false, "filtered", std::move(text), ""});
  };
  const auto& settings = recording.settings();
  if (const auto options = options_of(settings); !options.empty()) {
    // A decoder, or a group's counters, make more samples than are stored.
    const std::uint64_t stored = recording.totals().samples;
    add(fmt::format("filtered by{}, which leaves {}{} samples", options, recording.samples_given(),
                    stored >= recording.samples_given() ? fmt::format(" of {}", stored) : ""));
  }
  if (settings.most_frames != UINT32_MAX && recording.has_stacks()) {
    add(fmt::format("filtered by --max-stack {}, which leaves out outer frames",
                    settings.most_frames));
  }
  for (auto& note : notes) note.text = printable(std::move(note.text));
  return notes;
}

}  // namespace perfhost::query
