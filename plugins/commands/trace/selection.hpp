#pragma once

#include <optional>
#include <set>

#include "call_table.hpp"

namespace perfhost::trace {

// What -e chooses: system calls, and other tracepoints.
class Selection {
 public:
  // Throws UsageError for a name that is no call.
  void add(std::string_view list, const CallTable& table);
  void include_calls(bool is_wanted) { wants_calls_ = is_wanted; }

  // Naming nothing but tracepoints turns calls off.
  bool has_calls() const;
  bool has(const CallType& type) const;
  bool has_unknown() const { return named_.empty(); }  // Calls that are newer than the table.
  const std::vector<std::string>& events() const { return events_; }

 private:
  std::set<std::string> named_;
  std::set<std::string> refused_;
  std::vector<std::string> events_;
  std::optional<bool> wants_calls_;
};

}  // namespace perfhost::trace
