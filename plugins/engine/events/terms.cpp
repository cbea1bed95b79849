#include "engine/events/terms.hpp"

#include <fmt/format.h>

#include <array>
#include <perfhost/suggest.hpp>

#include "engine/events/arm_generic_events.hpp"
#include "engine/events/generic_events.hpp"

namespace perfhost::events {
namespace {

constexpr auto common_terms = std::to_array<std::string_view>(
    {"name", "period", "freq", "time", "call-graph", "stack-size", "max-stack", "inherit",
     "no-inherit", "overwrite", "no-overwrite", "percore", "config", "config1", "config2",
     "config3"});

bool is_common(const TermSyntax& term) { return std::ranges::count(common_terms, term.name) != 0; }

std::string_view value_of(const TermSyntax& term) {
  if (term.value) return *term.value;
  throw Mistake(term.name, fmt::format("the term '{0}' needs a value, as in {0}=1", term.name));
}

// A term of one bit needs no value.
std::uint64_t number_up_to(const TermSyntax& term, std::uint64_t largest) {
  if (!term.value && largest == 1) return 1;
  const auto text = value_of(term);
  const std::uint64_t number = number_of(text);
  if (number <= largest) return number;
  throw Mistake(text, fmt::format("the term '{0}' is at most {1} ({1:#x})", term.name, largest));
}

void store(const BitField& field, const TermSyntax& term, EventRequest& event) {
  field.store(number_up_to(term, field.largest()), event);
  EventRequest bits;
  field.store(field.largest(), bits);
  event.given_config |= bits.attributes.config;
}

void apply_common_term(const TermSyntax& term, EventRequest& event) {
  auto& attributes = event.attributes;
  const auto name = term.name;
  const auto is_on = [&] { return (number_up_to(term, 1) == 1) != name.starts_with("no-"); };
  if (name == "name") {
    event.name = value_of(term);
  } else if (name == "period" || name == "freq") {
    attributes.sample_period = number_up_to(term, INT64_MAX);
    attributes.freq = name == "freq";
    event.sampling.fixes_rate = true;
  } else if (name == "time") {
    event.sampling.time = is_on();
  } else if (name == "call-graph") {
    const auto mode = event.sampling.call_graph = value_of(term);
    if (mode != "fp" && mode != "dwarf" && mode != "auto" && mode != "lbr" && mode != "no") {
      throw Mistake(value_of(term), "call-graph is fp, dwarf, auto, lbr or no");
    }
  } else if (name == "stack-size") {
    event.sampling.stack_size = number_up_to(term, UINT16_MAX);
  } else if (name == "max-stack") {
    event.sampling.max_stack = number_up_to(term, UINT16_MAX);
  } else if (name == "percore") {
    event.per_core = is_on();
  } else if (name.ends_with("inherit")) {
    event.inherit = is_on();
  } else if (name.ends_with("overwrite")) {
    event.sampling.overwrite = is_on();
  } else if (const auto word = BitField::parse(std::string(name) + ":0-63")) {
    store(*word, term, event);
  }
}

// Whole words go first, so that "umask=1,config=0x3c" keeps both.
void apply_pmu_terms(const Pmu& pmu, std::span<const TermSyntax> terms, EventRequest& event) {
  for (const auto& term : terms) {
    if (is_common(term)) apply_common_term(term, event);
  }
  for (const auto& term : terms) {
    if (is_common(term) || term.value == "?") continue;
    const auto format = pmu.formats().find(std::string(term.name));
    if (format == pmu.formats().end()) {
      std::vector<std::string> known;
      for (const auto& [name, bits] : pmu.formats()) known.push_back(name);
      known.insert(known.end(), common_terms.begin(), common_terms.end());
      throw Mistake(term.name, fmt::format("PMU {}: {}", pmu.name(),
                                           unknown_name_message("term", term.name, known)));
    }
    const auto field = BitField::parse(format->second);
    if (!field) {
      throw Mistake(term.name, fmt::format("PMU {} puts '{}' in '{}', which is not supported",
                                           pmu.name(), term.name, format->second));
    }
    store(*field, term, event);
  }
}

void apply_alias(const Pmu& pmu, const kernel::PmuAlias& alias, std::string_view place,
                 std::span<const TermSyntax> users_terms, EventRequest& event) {
  std::vector<TermSyntax> terms;
  try {
    terms = parse_terms(alias.terms);
    apply_pmu_terms(pmu, terms, event);
  } catch (const Mistake& mistake) {
    throw Mistake(place, fmt::format("'{}' is defined as '{}', but: {}", alias.name, alias.terms,
                                     mistake.what()));
  }
  for (const auto& term : terms) {
    if (term.value != "?" || std::ranges::count(users_terms, term.name, &TermSyntax::name) != 0)
      continue;
    throw Mistake(place, fmt::format("'{1}' needs a value for '{2}', as in {0}/{1},{2}=0/",
                                     pmu.name(), alias.name, term.name));
  }
  event.sampling.fixes_rate = false;
  event.unit = alias.unit;
  event.scale = alias.scale;
  event.per_package = alias.per_package;
  event.is_snapshot = alias.is_snapshot;
  // Intel's kernel driver derives these from its slots counter, which must lead their group.
  event.needs_leader = lower_case(alias.name).starts_with("topdown-") && pmu.find_alias("slots");
}

// The event that a term names, as in cpu/instructions/ and cpu/event=instructions/.
std::optional<std::string_view> event_name_in(const Pmu& pmu, const TermSyntax& term) {
  if (term.name == "event" && term.value && term.value->find_first_of("?0123456789") != 0) {
    return term.value;
  }
  if (term.value || is_common(term) || pmu.formats().contains(std::string(term.name))) return {};
  return term.name;
}

[[noreturn]] void fail_to_find(EventCatalog& catalog, const Pmu& pmu, std::string_view name) {
  if (const auto cause = why_no_topdown(catalog, name); !cause.empty()) throw Mistake(name, cause);
  auto known = pmu.alias_names();
  for (const auto& [term, bits] : pmu.formats()) known.push_back(term);
  for (const auto& [key, event] : catalog.tables().events) {
    if (event.pmu.empty() ? pmu.device().is_core : pmu.answers_to(event.pmu)) known.push_back(key);
  }
  const auto cause =
      fmt::format("PMU {}: {}", pmu.name(), unknown_name_message("event or term", name, known)) +
      (name.find('.') != std::string_view::npos ? catalog.where_to_get_more("events") : "");
  if (pmu.device().is_core) throw Mistake(name, cause);
  throw NotOnThisMachine(name, cause);
}

std::optional<std::uint64_t> own_config_of(const Pmu& core, const perf_event_attr& generic) {
  const auto alias = arm_alias_of(core, generic);
  if (!alias) return std::nullopt;
  EventRequest own;
  apply_alias(core, *alias, alias->name, {}, own);
  return own.attributes.config;
}

void place_on(EventCatalog& catalog, const Pmu& pmu, EventRequest& event) {
  event.is_for_one_kind = std::ranges::count(catalog.hybrid_cores(), &pmu) != 0;
  event.pmu = pmu.name();
  event.cpus = pmu.device().cpus;
  event.is_uncore = pmu.device().is_uncore;
}

void apply_event_name(EventCatalog& catalog, const Pmu& pmu, std::string_view name,
                      std::span<const TermSyntax> users_terms, EventRequest& event) {
  const bool is_hybrid = std::ranges::count(catalog.hybrid_cores(), &pmu) != 0;
  auto generic = pmu.device().is_core ? find_generic_event(name) : std::nullopt;
  if (generic && !is_generic_hardware(generic->attributes)) generic.reset();
  auto alias = catalog.find_alias(pmu, name);
  if (!alias && name == "cycles") alias = pmu.find_alias("cpu-cycles");
  if (!alias && name == "branches") alias = pmu.find_alias("branch-instructions");
  if (generic && (is_hybrid || !alias)) {
    event = is_hybrid ? event_on_core(catalog, pmu, *generic) : *generic;
  } else if (alias) {
    apply_alias(pmu, *alias, name, users_terms, event);
  } else if (const auto config = raw_config(name)) {
    event.attributes.config = *config;
  } else {
    fail_to_find(catalog, pmu, name);
  }
}

}  // namespace

void apply_common_terms(std::span<const TermSyntax> terms, EventRequest& event) {
  for (const auto& term : terms) {
    if (!is_common(term)) {
      throw Mistake(term.name, unknown_name_message("term", term.name,
                                                    {common_terms.begin(), common_terms.end()}));
    }
    apply_common_term(term, event);
  }
}

EventRequest event_from_terms(EventCatalog& catalog, const Pmu& pmu,
                              std::span<const TermSyntax> terms) {
  EventRequest event;
  event.attributes.type = pmu.device().type;
  std::optional<std::string_view> event_name;
  std::vector<TermSyntax> others;
  for (const auto& term : terms) {
    const auto name = event_name_in(pmu, term);
    if (term.value == "?") throw Mistake(*term.value, "expected a number in place of '?'");
    if (!name) {
      others.push_back(term);
    } else if (!event_name) {
      event_name = name;
    } else if (catalog.find_alias(pmu, *name)) {
      throw Mistake(*name, "these terms name two events");
    } else {
      fail_to_find(catalog, pmu, *name);
    }
  }
  if (event_name) apply_event_name(catalog, pmu, *event_name, others, event);
  apply_pmu_terms(pmu, others, event);
  place_on(catalog, pmu, event);
  return event;
}

std::string why_no_topdown(EventCatalog& catalog, std::string_view name) {
  constexpr auto known = std::to_array<std::string_view>(
      {"slots", "topdown-retiring", "topdown-bad-spec", "topdown-fe-bound", "topdown-be-bound",
       "topdown-heavy-ops", "topdown-br-mispredict", "topdown-fetch-lat", "topdown-mem-bound"});
  if (std::ranges::count(known, name) == 0) return {};
  return fmt::format(
      "the kernel has no '{}': {}", name,
      catalog.machine().is_virtual() && catalog.tables().events.contains("topdown.slots")
          ? "the hypervisor hides Intel's top-down counters from this virtual machine"
          : "Intel's big cores have it from Ice Lake, and the second level from Sapphire Rapids");
}

EventRequest event_on_core(EventCatalog& catalog, const Pmu& core, EventRequest event) {
  if (is_generic_hardware(event.attributes)) {
    event.own_config = own_config_of(core, event.attributes);
    event.attributes.config |= std::uint64_t{core.device().type} << PERF_PMU_TYPE_SHIFT;
  } else {
    event.attributes.type = core.device().type;
  }
  place_on(catalog, core, event);
  return event;
}

std::optional<std::uint64_t> raw_config(std::string_view name) {
  return name.starts_with('r') ? to_number(name.substr(1), 16) : std::nullopt;
}

}  // namespace perfhost::events
