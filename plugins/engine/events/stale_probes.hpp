// A uprobe is an offset in an inode. Once its program is rebuilt it never fires, or, if the file
// was overwritten, it breaks into whatever is at that offset.
#pragma once

#include <map>
#include <span>

#include "os/file_descriptor.hpp"
#include "system/probe_events.hpp"

namespace perfhost::events {

// Notes which build these probes of one program are for, and the command that adds them again.
// Like the probes, the notes last until the machine starts again.
void note_probes(std::span<const kernel::Probe> probes, const std::string& command);
void forget_probe(const kernel::Probe& probe);

class StaleProbes {
 public:
  explicit StaleProbes(const kernel::Tracefs& tracefs);

  // Why the event's probes are not in the program that is now at their path, with the fix. Empty
  // if they are, and for an event that is not a uprobe.
  std::string problem_of(const kernel::Tracepoint& event);

 private:
  bool is_in_file(const kernel::Probe& probe, const kernel::FileDescriptor& file,
                  bool otherwise) const;

  const kernel::Tracefs& tracefs_;
  std::vector<kernel::Probe> probes_;
  std::map<std::string, std::uint64_t> hashes_;  // By path.
};

}  // namespace perfhost::events
