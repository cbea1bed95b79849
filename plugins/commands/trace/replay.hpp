#pragma once

#include "call_printer.hpp"
#include "descriptors.hpp"
#include "engine/model/read_settings.hpp"
#include "engine/perfdata/input.hpp"
#include "path_copies.hpp"
#include "selection.hpp"

namespace perfhost::trace {

struct View {
  Selection selection;
  LineStyle style;
  model::SwitchEvents switches;
  std::size_t named_events = 0;  // The first events are shown as they are, whatever they report.
  std::set<std::int32_t> hidden_pids;
  double least_milliseconds = 0;
  bool only_failures = false;
  std::uint64_t most_lines = UINT64_MAX;
  bool with_lines = true;
  bool with_summary = false;
  bool with_error_counts = false;
  bool with_run_times = false;
  bool with_samples = false;     // Each before what is made of it.
  bool with_statistics = false;  // Of where names came from.
  std::FILE* file = stderr;

  // Those known at the start. Nothing if the events do not allow following them.
  std::optional<Descriptors> descriptors;
  std::optional<std::int32_t> parent;  // Its descriptors are those of the first process.
  std::size_t names_from_proc = 0;
  PathCopies* copies = nullptr;  // Optional.
};

// Prints the system calls and tracepoints of a recording.
void replay(const Host& host, perfdata::Input input, CallTable& table, View view);

}  // namespace perfhost::trace
