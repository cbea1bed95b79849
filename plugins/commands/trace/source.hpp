#pragma once

#include <span>

#include "call.hpp"
#include "engine/query/recording.hpp"
#include "engine/tracepoints/tracepoint.hpp"

namespace perfhost::trace {

// What the samples of one event mean, and where their fields are.
struct Source {
  enum class Role : std::uint8_t {
    none,
    any_entry,
    own_entry,
    exit,
    path,
    other,
    major_fault,
    minor_fault
  };

  Role role = Role::none;
  const tracepoints::Tracepoint* tracepoint = nullptr;
  const tracepoints::Field* number = nullptr;
  const tracepoints::Field* value = nullptr;  // Arguments, a result or a path.
  std::vector<std::pair<const tracepoints::Field*, const tracepoints::Field*>>
      arguments;  // Each with its text, if any.

  bool is_fault() const { return role >= Role::major_fault; }
};

// By event. The first `named_events` are shown as they are, whatever they report.
std::vector<Source> sources_of(query::Recording& recording, std::size_t named_events);

// A thread that was not followed, or a call that was not recorded, may have closed any descriptor.
bool shows_every_close(query::Recording& recording);

std::array<Argument, 6> arguments_in(const Source& source, std::string_view payload);
// The upper half of a register means nothing to a 32-bit call.
void narrow(const CallType& type, std::span<Argument> arguments);

}  // namespace perfhost::trace
