// The probes that tracefs keeps in uprobe_events and kprobe_events. They belong to the whole
// kernel, whatever the mount namespace, and last until they are removed.
#pragma once

#include <string>
#include <vector>

#include "system/tracefs.hpp"

namespace perfhost::kernel {

enum class ProbeKind : bool { user, kernel };

// One place of an event. An event may have several, all with the same arguments.
struct Probe {
  ProbeKind kind = ProbeKind::user;
  bool on_return = false;
  std::string group;
  std::string name;
  std::string place;  // "PATH:0xOFFSET[(0xSEMAPHORE)]", or "[MODULE:]SYMBOL[+OFFSET]".
  std::vector<std::string> arguments;  // "[NAME=]FETCH[:TYPE]"
  unsigned most_calls = 0;  // At a time, for a return probe in the kernel. 0 is its default.

  std::string event() const { return group + ":" + name; }
  // These two are of a uprobe.
  std::string path() const { return place.substr(0, place.rfind(':')); }
  std::uint64_t offset() const;
  // As the kernel reads it. Throws std::runtime_error if a part would be read as something else.
  std::string definition() const;
};

// Whether the kernel would take the text as one word of a definition.
bool is_probe_word(std::string_view text);

// None if they cannot be read.
std::vector<Probe> read_probes(const Tracefs& tracefs, ProbeKind kind);

// Its functions throw std::runtime_error with the cause.
class ProbeEvents {
 public:
  explicit ProbeEvents(const Machine& machine);

  const Tracefs& tracefs() const { return tracefs_; }

  // Throws unless this kernel has such probes.
  void require(ProbeKind kind) const;
  bool has_event(const std::string& group, const std::string& name) const;
  std::vector<Probe> list() const;  // Of both kinds, where the kernel has them.

  void add(const Probe& probe) const;
  void remove(const Probe& probe) const;  // The whole of its event.

 private:
  int submit(ProbeKind kind, const std::string& line) const;
  std::string logged_error(const std::string& line) const;

  Tracefs tracefs_;
};

}  // namespace perfhost::kernel
