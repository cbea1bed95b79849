#pragma once

#include <optional>
#include <set>

#include "call_table.hpp"

namespace perfhost::trace {

// What -e and -F choose: system calls, other tracepoints, and page faults.
class Selection {
 public:
  struct Event {
    std::string name;
    std::string filter;
  };

  struct Faults {
    bool major = false;
    bool minor = false;

    bool any() const { return major || minor; }
  };

  // Throws UsageError for a name that is no call.
  void add(std::string_view list, const CallTable& table);
  void add_filter(std::string_view filter);  // For the tracepoints of the last list.
  void add_faults(std::string_view kind);    // "maj", "min" or "all".
  void include_calls(bool is_wanted) { wants_calls_ = is_wanted; }

  // Naming nothing but tracepoints or faults turns calls off.
  bool has_calls() const;
  bool has(const CallType& type) const;
  bool has_unknown() const { return named_.empty(); }  // Calls that are newer than the table.
  const std::vector<Event>& events() const { return events_; }
  Faults faults() const { return faults_; }

 private:
  std::set<std::string> named_;
  std::set<std::string> refused_;
  std::vector<Event> events_;
  std::size_t earlier_events_ = 0;  // Before the last list.
  Faults faults_;
  std::optional<bool> wants_calls_;
};

}  // namespace perfhost::trace
