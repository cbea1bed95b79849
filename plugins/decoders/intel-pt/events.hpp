// The samples that are neither instructions nor branches. Their configs and payloads are those that
// perf gives them, so its scripts can read ours.
#pragma once

#include <perfhost/decoder.hpp>

namespace perfhost::pt {

enum EventIndex : std::uint32_t { ptwrite, cbr, psb, mwait, pwre, exstop, pwrx };

inline constexpr std::array all_events = {
    trace_event("ptwrite", 0, 'w'), trace_event("cbr", 5, 'p', true), trace_event("psb", 6, 'p'),
    trace_event("mwait", 1, 'p'),   trace_event("pwre", 2, 'p'),      trace_event("exstop", 3, 'p'),
    trace_event("pwrx", 4, 'p')};

// Every payload is 32 bits and then 64.
perfhost_step make_sample(const TracePiece& piece, EventIndex event, std::uint64_t ip,
                          std::uint32_t flags, std::uint64_t value);

std::string describe_payload(std::uint32_t event, std::string_view payload);

}  // namespace perfhost::pt
