#pragma once

#include <perfhost/printer.hpp>

#include "frontend/options/display_options.hpp"
#include "frontend/options/input_options.hpp"
#include "frontend/options/listing_options.hpp"
#include "frontend/options/table_options.hpp"
#include "support/units.hpp"

namespace perfhost::frontend {

// All that `report` can be asked.
struct ReportRequest {
  static constexpr auto plugin_options = "sort-key/1,stack-filter/1,format/1";

  InputOptions input;
  TableOptions tables;
  void declare(Options& options);
  void take_symbol(const std::vector<std::string>& arguments);

  // For text alone.
  PrintSettings print;
  bool shows_topology = false;
  bool dumps = false;
  bool shows_statistics = false;
  bool shows_tasks = false;
  bool shows_mappings = false;
  bool shows_blocks = false;
  bool shows_thread_counts = false;
  bool lists_thread_counts = false;  // A row for each count, not for each thread.
  ColourOption colour;
  bool shows_latency = false;
  std::vector<Range> parallelism;  // The levels to keep. Empty for all.
  void declare_text(Options& options);

  ListingOptions listing;  // For the browser alone.
};

// What `annotate` can be asked of either display.
struct AnnotateRequest {
  void declare(Options& options);
  void take_symbol(const std::vector<std::string>& arguments);

  InputOptions input;
  ListingOptions listing;
  std::string symbol;
  double least_percent = 0;
  std::optional<bool> groups_events;
};

}  // namespace perfhost::frontend
