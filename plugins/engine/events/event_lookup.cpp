#include "engine/events/event_lookup.hpp"

#include <fmt/format.h>
#include <linux/hw_breakpoint.h>

#include <bit>
#include <perfhost/suggest.hpp>
#include <set>

#include "engine/events/cache_events.hpp"
#include "engine/events/generic_events.hpp"
#include "engine/events/modifiers.hpp"
#include "engine/events/stale_probes.hpp"
#include "system/sysfs.hpp"

namespace perfhost::events {
namespace {

using Events = std::vector<EventRequest>;

bool is_made_of(std::string_view word, std::string_view letters) {
  return word.find_first_not_of(letters) == std::string_view::npos;
}

class Lookup {
 public:
  Lookup(EventCatalog& catalog, const EventSyntax& syntax)
      : catalog_(catalog),
        syntax_(syntax),
        words_(syntax.words),
        name_(words_.front()),
        terms_(syntax.terms.value_or(std::vector<TermSyntax>())) {}

  FoundEvents run() {
    FoundEvents found{find(), syntax_.modifiers};
    if (used_words_ < words_.size() && found.modifiers.empty())
      found.modifiers = words_[used_words_++];
    if (used_words_ < words_.size())
      throw Mistake(words_[used_words_], "write all modifiers together");
    for (auto& event : found.events) {
      if (event.name.empty()) event.name = name_of(event, found.modifiers);
    }
    return found;
  }

 private:
  Events find() {
    if (words_.size() > 1 && name_ == "mem") return with_terms({breakpoint()});
    if (words_.size() > 1 && to_number(name_)) return with_terms({numbered()});
    if (auto generic = find_generic_event(name_); generic && !is_tracepoint()) {
      return with_terms(on_each_kind_of_core(*generic));
    }
    const auto raw = raw_config(name_);
    const auto as_raw = [&] {
      return with_terms(on_each_kind_of_core(numbered_event(PERF_TYPE_RAW, *raw)));
    };
    // Letters alone, as in "read", may as well be a name.
    if (raw && !is_made_of(name_, "rabcdefABCDEF")) return as_raw();
    if (is_tracepoint()) return with_terms(tracepoints());
    if (syntax_.terms && words_.size() == 1) {
      if (const auto pmus = catalog_.find_pmus(std::string(name_)); !pmus.empty())
        return of_pmus(pmus);
    }
    if (auto events = named(); !events.empty()) return events;
    if (raw) return as_raw();
    if (syntax_.terms && words_.size() == 1) return of_pmus(pmus_by_prefix());
    if (words_.size() > 1 && !is_made_of(words_[1], modifier_letters)) fail_to_find_tracepoint();
    if (const auto cause = why_no_topdown(catalog_, name_); !cause.empty())
      throw Mistake(name_, cause);
    const bool may_be_vendors = name_.find_first_of("._") != std::string_view::npos;
    throw Mistake(name_, unknown_name_message("event", name_, known_names()) +
                             (may_be_vendors ? catalog_.where_to_get_more("events") : ""));
  }

  std::string name_of(const EventRequest& event, std::string_view modifiers) const {
    if (!event.tracepoint.empty() && is_glob_) return with_modifiers(event.tracepoint, modifiers);
    if (!event.is_for_one_kind || name_ == event.pmu) return std::string(syntax_.text);
    // Each kind of core gets its own name, in a form that can be typed again.
    std::string terms(names_a_pmu_ ? "" : name_);
    for (const auto& term : terms_) {
      terms += fmt::format("{}{}{}{}", terms.empty() ? "" : ",", term.name, term.value ? "=" : "",
                           term.value.value_or(""));
    }
    return fmt::format("{}/{}/{}", event.pmu, terms, modifiers);
  }

  Events with_terms(Events events) const {
    for (auto& event : events) apply_common_terms(terms_, event);
    return events;
  }

  Events on_each_kind_of_core(const EventRequest& event) {
    Events events;
    if (event.attributes.type != PERF_TYPE_SOFTWARE) {
      for (const auto* core : catalog_.hybrid_cores())
        events.push_back(event_on_core(catalog_, *core, event));
    }
    return events.empty() ? Events{event} : events;
  }

  EventRequest numbered() {
    used_words_ = 2;
    const std::uint64_t type = number_of(name_);
    if (type > UINT32_MAX) throw Mistake(name_, "the type of an event has 32 bits");
    return numbered_event(static_cast<std::uint32_t>(type), number_of(words_[1]));
  }

  EventRequest breakpoint() {
    used_words_ = 2;
    auto event = numbered_event(PERF_TYPE_BREAKPOINT, 0);
    auto& attributes = event.attributes;
    attributes.sample_period = 1;
    attributes.bp_addr = number_of(words_[1]);
    attributes.bp_type = HW_BREAKPOINT_RW;
    if (words_.size() > 2 && words_[2].find_first_of("rwx") != std::string_view::npos) {
      attributes.bp_type = access_in(words_[used_words_++]);
    }
    attributes.bp_len = attributes.bp_type == HW_BREAKPOINT_X ? instruction_length() : 4;
    if (!syntax_.length.empty()) attributes.bp_len = number_of(syntax_.length);
    if (attributes.bp_len == 0)
      throw Mistake(syntax_.length, "a breakpoint covers at least a byte");
    return event;
  }

  static std::uint32_t access_in(std::string_view word) {
    std::uint32_t access = 0;
    for (std::size_t index = 0; index < word.size(); ++index) {
      const auto bit = std::string_view("rwx").find(word[index]);
      if (bit == std::string_view::npos || (access >> bit & 1U) != 0) {
        throw Mistake(word.substr(index), "the access is r, w, rw or x");
      }
      access |= 1U << bit;
    }
    if (access > HW_BREAKPOINT_X) throw Mistake(word, "x cannot be combined with r or w");
    return access;
  }

  static std::uint64_t instruction_length() {
    return kernel::Machine::architecture() == "aarch64" ? 4 : sizeof(long);
  }

  bool is_tracepoint() {
    if (words_.size() < 2) return false;
    if (words_.size() == 2 && is_made_of(words_[1], modifier_letters) && find_generic_event(name_))
      return false;
    return !catalog_.tracefs().find(std::string(name_), std::string(words_[1])).empty();
  }

  Events tracepoints() {
    used_words_ = 2;
    is_glob_ = kernel::is_glob(name_) || kernel::is_glob(words_[1]);
    const auto& tracefs = catalog_.tracefs();
    Events events;
    StaleProbes stale_probes(tracefs);
    for (const auto& found : tracefs.find(std::string(name_), std::string(words_[1]))) {
      if (const auto problem = stale_probes.problem_of(found); !problem.empty()) {
        throw Error(fmt::format("cannot use {}:{}: {}", found.system, found.name, problem));
      }
      events.push_back(numbered_event(PERF_TYPE_TRACEPOINT, tracefs.id_of(found)));
      events.back().tracepoint = found.system + ":" + found.name;
    }
    return events;
  }

  [[noreturn]] void fail_to_find_tracepoint() {
    const auto typed = fmt::format("{}:{}", name_, words_[1]);
    if (const auto& problem = catalog_.tracefs().problem(); !problem.empty()) {
      throw Mistake(name_, fmt::format("cannot look for the tracepoint '{}': {}", typed, problem));
    }
    std::vector<std::string> known;
    for (const auto& each : catalog_.tracefs().find("*", "*"))
      known.push_back(each.system + ":" + each.name);
    throw Mistake(name_, unknown_name_message("tracepoint", typed, known));
  }

  // Of several PMUs, some may lack the event.
  Events of_pmus(const std::vector<const Pmu*>& pmus) {
    names_a_pmu_ = true;
    Events events;
    std::exception_ptr first_mistake;
    for (const auto* pmu : pmus) {
      try {
        events.push_back(event_from_terms(catalog_, *pmu, terms_));
      } catch (const Mistake&) {
        if (!first_mistake) first_mistake = std::current_exception();
      }
    }
    if (events.empty()) std::rethrow_exception(first_mistake);
    return events;
  }

  std::vector<const Pmu*> pmus_by_prefix() {
    auto pmus = catalog_.find_pmus(std::string(name_) + "*");
    std::erase_if(pmus, [](const Pmu* pmu) { return !pmu->device().is_uncore; });
    if (!pmus.empty()) return pmus;
    std::vector<std::string> known;
    for (const auto& pmu : catalog_.pmus()) known.push_back(pmu.name());
    if (nearest_names(name_, known).empty() && !nearest_names(name_, known_names()).empty()) {
      known = known_names();
    }
    throw NotOnThisMachine(name_, unknown_name_message("PMU or event", name_, known));
  }

  // An event of a table or a driver, on every PMU that has it.
  Events named() {
    auto terms = terms_;
    terms.insert(terms.begin(), {name_});
    Events events;
    for (const auto& pmu : catalog_.pmus()) {
      if (catalog_.find_alias(pmu, name_)) events.push_back(event_from_terms(catalog_, pmu, terms));
    }
    const auto& table = catalog_.tables().events;
    if (const auto entry = table.find(lower_case(name_)); events.empty() && entry != table.end()) {
      throw NotOnThisMachine(
          name_, fmt::format("'{}' needs the PMU {}, which this machine does not have", name_,
                             entry->second.pmu));
    }
    return events;
  }

  std::vector<std::string> known_names() {
    std::set<std::string> names;
    for (const auto& event : generic_events())
      names.insert({std::string(event.name), std::string(event.alias)});
    for (const std::uint64_t config : cache_event_configs()) names.insert(cache_event_name(config));
    for (const auto& [name, event] : catalog_.tables().events) names.insert(name);
    for (const auto& pmu : catalog_.pmus())
      names.insert(pmu.alias_names().begin(), pmu.alias_names().end());
    names.erase("");
    return {names.begin(), names.end()};
  }

  EventCatalog& catalog_;
  const EventSyntax& syntax_;
  const std::vector<std::string_view>& words_;
  std::string_view name_;
  std::vector<TermSyntax> terms_;
  std::size_t used_words_ = 1;
  bool is_glob_ = false;
  bool names_a_pmu_ = false;
};

}  // namespace

FoundEvents look_up(EventCatalog& catalog, const EventSyntax& syntax) {
  auto found = Lookup(catalog, syntax).run();
  const auto is_of_other_cores = [&](const EventRequest& event) {
    return catalog.is_other_core_type(event.pmu);
  };
  // One that only those have is meant all the same.
  if (!std::ranges::all_of(found.events, is_of_other_cores))
    std::erase_if(found.events, is_of_other_cores);
  return found;
}

}  // namespace perfhost::events
