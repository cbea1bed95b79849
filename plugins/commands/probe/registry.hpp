#pragma once

#include "engine/probes/planner.hpp"
#include "programs.hpp"

namespace perfhost {

// Quoted, unless a shell would take it as it is.
std::string shell_word(std::string_view text);

// Lists, adds and removes the kernel's probes, and tells the user of it.
class ProbeRegistry {
 public:
  ProbeRegistry(bool is_dry_run, bool is_quiet);

  void require(kernel::ProbeKind kind) const { events_.require(kind); }
  bool has_event(const std::string& group, const std::string& name) const;

  // A filter sees "GROUP:EVENT", and "EVENT" if it has no colon.
  void list(const std::string& filter, Programs& programs) const;
  void remove(const std::string& filter);
  // All or none. `options` are those that adding them again would need.
  void add(const std::vector<probes::PlannedProbe>& probes, const std::string& options) const;

 private:
  std::vector<kernel::Probe> matching(const std::string& filter) const;
  void say(const std::string& text) const;

  kernel::ProbeEvents events_;
  bool is_dry_run_;
  bool is_quiet_;
  std::map<std::string, bool> exists_;  // By event: those that were listed, until they are removed.
};

}  // namespace perfhost
