#include "engine/query/name_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <perfhost/host.hpp>

#include "engine/model/function_names.hpp"

namespace perfhost::query {

NameChoice::NameChoice(const std::set<std::string, std::less<>>& wanted) : inexact_(wanted.size()) {
  for (const auto& name : wanted) meanings_[name];
}

bool NameChoice::takes_short_form() const {
  return std::ranges::any_of(meanings_,
                             [](const auto& each) { return !each.second.candidates.empty(); });
}

bool NameChoice::note_exact(std::string_view function) {
  const auto found = meanings_.find(function);
  if (found == meanings_.end() || found->second.is_exact) return false;
  found->second = {.is_exact = true};
  --inexact_;
  return true;
}

bool NameChoice::note_short_forms(std::string_view function) {
  const auto whole = model::without_variant(function);
  bool has_changed = false;
  for (const auto form : model::short_forms(function)) {
    const auto found = meanings_.find(form);
    if (found == meanings_.end() || found->second.is_exact) continue;
    // A clone of the very name comes first, as no longer name could ask for it.
    auto& candidates = found->second.candidates;
    if (candidates.contains(form)) continue;
    if (whole == form) candidates.clear();
    has_changed |= candidates.emplace(whole).second;
  }
  return has_changed;
}

void NameChoice::require_one_each() const {
  constexpr std::size_t most_listed = 20;
  for (const auto& [name, meaning] : meanings_) {
    const std::size_t count = meaning.candidates.size();
    if (count < 2) continue;
    auto message =
        fmt::format("'{}' fits {} functions: give more of one of these names", name, count);
    auto candidate = meaning.candidates.begin();
    for (std::size_t listed = 0; listed < std::min(count, most_listed); ++listed)
      message.append("\n  ").append(*candidate++);
    if (count > most_listed) message += fmt::format("\n  and {} more", count - most_listed);
    throw Error(message);
  }
}

bool NameChoice::accepts(std::string_view function) const {
  if (meanings_.contains(function)) return true;
  return !is_exact() && std::ranges::any_of(model::short_forms(function), [&](auto form) {
    const auto found = meanings_.find(form);
    return found != meanings_.end() &&
           found->second.candidates.contains(model::without_variant(function));
  });
}

std::string_view NameChoice::meaning_of(std::string_view wanted) const {
  const auto found = meanings_.find(wanted);
  if (found == meanings_.end() || found->second.candidates.size() != 1) return wanted;
  return *found->second.candidates.begin();
}

}  // namespace perfhost::query
