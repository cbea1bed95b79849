#pragma once

#include <memory>

#include "engine/capture/output/jit_logger.hpp"
#include "engine/capture/output/loaded_code.hpp"
#include "engine/perfdata/event_index.hpp"
#include "engine/symbols/store/held_files.hpp"

namespace perfhost::capture {

// Settles which code each fresh mapping record is about while its process still runs, and keeps
// what will name that code.
class NameKeeper {
 public:
  struct Settings {
    std::string cache_folder;
    bool logs_jits = true;
    bool is_system_wide = false;
    bool copies_files = true;  // Against their being overwritten in place.
  };
  NameKeeper(const kernel::Machine& machine, std::span<const events::Event> events,
             const Settings& settings);

  const std::shared_ptr<symbols::HeldFiles>& held_files() const { return held_; }
  JitLogger* jit_logger() { return jits_ ? &*jits_ : nullptr; }

  // A record that came without its file's build id gets it, or else the file's checksum: one path
  // may be another file in each container, and at each moment. One of text that was moved to
  // anonymous memory is cut short, so that the earlier record of its file still holds.
  void settle(std::span<char> records);

 private:
  void settle_mapping(char* record, kernel::Date date, bool is_new);

  perfdata::EventIndex events_;
  perf_event_attr attributes_;
  bool adds_build_ids_;
  bool has_cache_;
  bool is_system_wide_;
  bool copies_files_;
  LoadedCode loaded_;
  std::shared_ptr<symbols::HeldFiles> held_;
  std::optional<JitLogger> jits_;
};

}  // namespace perfhost::capture
