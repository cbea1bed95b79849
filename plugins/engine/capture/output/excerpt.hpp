#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/capture/output/record_sink.hpp"

namespace perfhost::capture {

// The end of a run, as a recording of its own. Any thread may write it.
struct Excerpt {
  std::uint64_t start = 0;  // Earlier samples are left out, and waits are cut there.
  std::vector<std::shared_ptr<const std::string>> rounds;  // The first has all that came before.
  std::string jit_log;
  bool is_cut_short = false;  // The limit on memory has moved its start.

  void write_to(RecordSink& sink, std::span<const events::Event> events) const;
};

}  // namespace perfhost::capture
