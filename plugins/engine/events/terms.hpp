// What stands between an event's slashes.
#pragma once

#include <span>

#include "engine/events/event_catalog.hpp"
#include "engine/events/syntax.hpp"

namespace perfhost::events {

// The event is well formed, but its PMU is absent here, or that PMU's driver does not offer it.
class NotOnThisMachine : public Mistake {
 public:
  using Mistake::Mistake;
};

// These throw Mistake.

// For an event that is not a PMU's: name, period, call-graph and the like.
void apply_common_terms(std::span<const TermSyntax> terms, EventRequest& event);

// One of the terms may name an event of the PMU. The others then override its fields.
EventRequest event_from_terms(EventCatalog& catalog, const Pmu& pmu,
                              std::span<const TermSyntax> terms);

// A raw event, or a generic one for a kind of core.
EventRequest event_on_core(EventCatalog& catalog, const Pmu& core, EventRequest event);

// For `slots` and the `topdown-` events, which only the kernel can name. Empty for any other.
std::string why_no_topdown(EventCatalog& catalog, std::string_view name);

// The config of "r1a8" or "r0x1a8".
std::optional<std::uint64_t> raw_config(std::string_view name);

}  // namespace perfhost::events
