#pragma once

#include "engine/probes/planner.hpp"
#include "programs.hpp"

namespace perfhost {

// Quoted, unless a shell would take it as it is.
std::string shell_word(std::string_view text);

// Lists, adds and removes the kernel's probes, and tells the user of it.
class ProbeRegistry {
 public:
  struct Manner {
    bool is_dry_run = false;
    bool is_quiet = false;
    bool is_perfs = false;  // Its lines have perf's form.
  };

  explicit ProbeRegistry(Manner manner);

  void require(kernel::ProbeKind kind) const { events_.require(kind); }
  bool has_event(const std::string& group, const std::string& name) const;

  // A filter sees "GROUP:EVENT", and "EVENT" if it has no colon.
  void list(const std::string& filter, Programs& programs) const;
  void remove(const std::string& filter);
  // All or none. `options` are those that adding them again would need.
  void add(const std::vector<probes::PlannedProbe>& probes, const std::string& options) const;

 private:
  std::vector<kernel::Probe> matching(const std::string& filter) const;
  // perf words a dry run as it does a real one.
  bool says_would() const { return manner_.is_dry_run && !manner_.is_perfs; }
  void say(const std::string& text) const;

  kernel::ProbeEvents events_;
  Manner manner_;
  std::map<std::string, bool> exists_;  // By event: those that were listed, until they are removed.
};

}  // namespace perfhost
