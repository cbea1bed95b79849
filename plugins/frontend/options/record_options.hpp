#pragma once

#include <optional>
#include <perfhost/options.hpp>

#include "engine/capture/sample/recorder.hpp"
#include "engine/symbols/guest/guest_files.hpp"
#include "frontend/options/event_options.hpp"
#include "frontend/options/stack_options.hpp"

namespace perfhost::frontend {

// All that `record` can be asked.
struct RecordRequest {
  capture::RecordRequest recording;  // The workflow adds its events and call graph.
  EventOptions events;
  StackOptions stacks;
  symbols::Side side = symbols::Side::unsaid;
  std::optional<bool> embeds;
  std::optional<bool> judges;                 // Whether to say what is wrong with the profile.
  std::vector<std::string> switching_events;  // Lists, as for -e.
  std::optional<std::string> debug_servers;   // If empty, those of DEBUGINFOD_URLS.
  std::string kernel_image;
  bool copies_kernel = false;
  bool caches_all = false;
  bool skips_cache = false;
  bool skips_build_ids = false;
  bool is_dry_run = false;
  bool is_quiet = false;
};

void declare_record(Options& options, RecordRequest& request);

// For a command that has only some of those options.
void declare_record_settings(Options& options, RecordRequest& request);

}  // namespace perfhost::frontend
