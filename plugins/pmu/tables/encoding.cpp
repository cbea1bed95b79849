#include "encoding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <perfhost/plugin.hpp>

namespace perfhost::pmu_tables {
namespace {

struct Term {
  std::string_view field;
  std::string_view name;
};

constexpr auto plain_terms = std::to_array<Term>({
    {"UMask", "umask"},
    {"CounterMask", "cmask"},
    {"Invert", "inv"},
    {"EdgeDetect", "edge"},
    {"AnyThread", "any"},
    {"PortMask", "ch_mask"},
    {"FCMask", "fc_mask"},
    {"NodeType", "type"},
    {"RdWrMask", "rdwrmask"},
    {"EnAllCores", "enallcores"},
    {"EnAllSlices", "enallslices"},
    {"SliceId", "sliceid"},
    {"ThreadMask", "threadmask"},
});

// Intel's tables name a fixed counter by a placeholder. Linux picks that counter when it is given
// the code of the general event that counts the same, so perf programs that.
struct FixedEvent {
  std::string_view name;
  std::uint64_t general_code;
  std::string_view terms;
};

constexpr auto fixed_events = std::to_array<FixedEvent>({
    {"inst_retired.any", 0xc0, "event=0xc0"},
    {"inst_retired.any_p", 0xc0, "event=0xc0"},
    {"cpu_clk_unhalted.core", 0x3c, "event=0x3c"},
    {"cpu_clk_unhalted.thread", 0x3c, "event=0x3c"},
    {"cpu_clk_unhalted.thread_any", 0x3c, "event=0x3c,any=0x1"},
    {"cpu_clk_unhalted.ref", 0x3c, "event=0x0,umask=0x3"},
});

// Another vendor's event of the same name has some other code, and keeps it.
const FixedEvent* find_fixed(std::string_view name, std::uint64_t code) {
  constexpr std::uint64_t bonnell_placeholder = 0xa;
  const auto* event = std::ranges::find(fixed_events, name, &FixedEvent::name);
  if (event == fixed_events.end()) return nullptr;
  return code == 0 || code == bonnell_placeholder || code == event->general_code ? event : nullptr;
}

std::string_view register_term(std::uint64_t index) {
  switch (index) {
    case 0x1a6:
    case 0x1a7:
      return "offcore_rsp";
    case 0x3f6:
      return "ldlat";
    case 0x3f7:
      return "frontend";
    default:
      throw Error(fmt::format(
          "MSRIndex {:#x} is none of 0x1a6, 0x1a7, 0x3f6 and 0x3f7. Give the term as a Filter",
          index));
  }
}

std::string filter_of(const Fields& fields) {
  auto filter = fields.text("Filter");
  std::erase(filter, ' ');
  const auto belongs = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::strchr("_=,-.", letter) != nullptr;
  };
  if (!std::ranges::all_of(filter, belongs)) {
    throw Error(fmt::format("Filter is '{:.80}', which is not a list of TERM=VALUE", filter));
  }
  return filter;
}

}  // namespace

std::string terms_of(const Fields& fields, std::string_view name, bool is_core) {
  const auto code = fields.first_number("EventCode");
  std::string terms;
  if (const auto config = fields.number("ConfigCode")) {
    terms = fmt::format("config={:#x}", *config);
  } else if (const auto id = fields.number("EventidCode")) {
    terms = fmt::format("eventid={:#x}", *id);
  } else if (const auto* fixed = is_core ? find_fixed(name, code.value_or(0)) : nullptr) {
    return fmt::format("{},period=2000003", fixed->terms);
  } else if (!code && is_core && !fields.flag("UMask")) {
    // Intel's tables leave a code of 0 out, for uncore events and fixed counters.
    throw Error("it has no EventCode");
  } else {
    terms = fmt::format("event={:#x}", code.value_or(0) | fields.number("ExtSel").value_or(0) << 8);
  }

  const auto add = [&](std::string_view term, std::uint64_t value) {
    if (value != 0) terms += fmt::format(",{}={:#x}", term, value);
  };
  for (const auto& term : plain_terms) add(term.name, fields.number(term.field).value_or(0));
  const auto value = fields.number("MSRValue").value_or(0);
  if (const auto index = fields.first_number("MSRIndex").value_or(0); index != 0) {
    add(register_term(index), value);
  } else if (value != 0) {
    throw Error("it has an MSRValue but no MSRIndex");
  }
  if (const auto filter = filter_of(fields); !filter.empty()) terms += "," + filter;
  if (const auto period = fields.number("SampleAfterValue").value_or(0); period != 0) {
    terms += fmt::format(",period={}", period);
  }
  return terms;
}

}  // namespace perfhost::pmu_tables
