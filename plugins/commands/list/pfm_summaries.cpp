#include "pfm_summaries.hpp"

#include <algorithm>

#include "engine/events/event_parser.hpp"
#include "engine/events/syntax.hpp"

namespace perfhost::listing {
namespace {

// Nothing for an event that cannot be encoded as it stands, as when it needs a unit mask.
std::optional<std::array<std::uint64_t, 3>> encoding_of(auto parse) {
  // libpfm4 also sets x86's bits for privilege, interrupt and enabling, which the kernel ignores.
  constexpr std::uint64_t control_bits = 0x530000;
  try {
    const auto attributes = parse().front().attributes;
    const bool has_control_bits = (attributes.config & control_bits) == control_bits;
    return {{attributes.type, attributes.config & ~(has_control_bits ? control_bits : 0),
             attributes.config1}};
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

PfmSummaries::PfmSummaries(events::EventCatalog& catalog) : catalog_(catalog) {
  for (const auto& event : events::list_pfm_events(catalog.host(), catalog.cpu())) {
    // "skx::INST_RETIRED:ANY_P" is "inst_retired.any_p".
    auto name = events::lower_case(event.name.substr(event.name.find("::") + 2));
    std::ranges::replace(name, ':', '.');
    by_name_.emplace(name, event.summary);
    const auto parse = [&] {
      return events::parse_pfm_events(catalog.host(), catalog.cpu(), event.name);
    };
    if (const auto encoding = encoding_of(parse)) by_encoding_.emplace(*encoding, event.summary);
  }
}

std::string PfmSummaries::of(const std::string& name) const {
  if (const auto named = by_name_.find(name); named != by_name_.end()) return named->second;
  if (by_encoding_.empty()) return {};
  const auto encoding = encoding_of([&] { return events::parse_events(catalog_, name); });
  const auto alike = encoding ? by_encoding_.find(*encoding) : by_encoding_.end();
  return alike != by_encoding_.end() ? alike->second : "";
}

}  // namespace perfhost::listing
