#pragma once

#include "engine/capture/sample/blocked_time.hpp"
#include "engine/capture/sample/chain_maker.hpp"
#include "engine/perfdata/event_index.hpp"

namespace perfhost::capture {

struct RewriteSettings {
  std::optional<std::uint32_t> blocking_event;  // With it, the first event is a clock.
  bool keeps_switches = false;
  const symbols::HeldFiles* held_files = nullptr;
};

// Turns what the kernel wrote, in time order, into what the recording holds.
class Rewriter {
 public:
  Rewriter(const kernel::Machine& machine, std::vector<events::Event> events,
           const RewriteSettings& settings);

  static bool is_needed(std::span<const events::Event> events, const RewriteSettings& settings);
  std::vector<events::Event> stored_events() const;
  std::vector<std::string> kernel_symbols() const {
    return chains_ ? chains_->marks() : std::vector<std::string>();
  }

  std::uint64_t time_of(kernel::Record record) const;
  void play(kernel::Record record, std::uint64_t time, std::string& out);

  // Writes out what is held back, as at the end of a file.
  void settle(std::uint64_t now, std::string& out);

 private:
  void add_sample(kernel::Record sample, std::uint32_t event, std::string& out);

  std::vector<events::Event> events_;
  RewriteSettings settings_;
  perfdata::EventIndex index_;
  std::optional<ChainMaker> chains_;
  std::optional<BlockedTime> blocked_;
};

}  // namespace perfhost::capture
