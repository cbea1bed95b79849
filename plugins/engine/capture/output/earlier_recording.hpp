#pragma once

#include <functional>
#include <optional>
#include <span>

#include "engine/perfdata/input.hpp"
#include "engine/perfdata/metadata.hpp"
#include "system/machine.hpp"

namespace perfhost::capture {

// The recording that --append adds to. It is only read: the new file starts with a copy of it.
class EarlierRecording {
 public:
  // Throws "incompatible append" with the cause, unless these events can follow its own.
  EarlierRecording(const kernel::Machine& machine, const std::string& path,
                   std::span<const events::Event> events);

  // Whether there is one at the path, and its times are by the kernel's own clock.
  static bool has_kernel_clock(const std::string& path);

  const perfdata::Metadata& metadata() const { return metadata_; }
  // The same events, with the ids of both runs.
  std::vector<events::Event> merge(std::vector<events::Event> events) const;
  std::optional<std::string> feature(perfdata::Feature which) const;
  void copy_data(const std::function<void(std::string_view)>& write) const;

 private:
  std::string find_conflict(const kernel::Machine& machine,
                            std::span<const events::Event> events) const;

  perfdata::Input input_;
  perfdata::Metadata metadata_;
};

}  // namespace perfhost::capture
