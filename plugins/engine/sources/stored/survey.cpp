#include "engine/sources/stored/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <perfhost/suggest.hpp>
#include <set>

#include "support/label_names.hpp"
#include "support/printable.hpp"
#include "support/selection.hpp"

namespace perfhost::sources {
namespace {

std::vector<std::string> names_of_labels(std::span<const SeriesSummary> summaries) {
  std::set<std::string> names;
  for (const auto& each : summaries) {
    for (const auto& [name, value] : each.series.labels) names.insert(name);
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> values_of_label(std::span<const SeriesSummary> summaries,
                                         std::string_view name) {
  std::set<std::string> values;
  for (const auto& each : summaries) values.emplace(each.series.label(name));
  return {values.begin(), values.end()};
}

bool has_value(std::span<const SeriesSummary> summaries, const LabelMatch& match) {
  return std::ranges::any_of(summaries, [&](const SeriesSummary& each) {
    return each.series.label(match.name) == match.value;
  });
}

StoreSelection keeping(std::span<const LabelMatch> matches, StoreSelection selection = {}) {
  for (const auto& match : matches) {
    if (match.name != "event" && std::ranges::count(selection.kept_labels, match.name) == 0)
      selection.kept_labels.push_back(match.name);
  }
  return selection;
}

// What is wrong with a match, given all of the store. Empty if some series has its value.
std::string flaw_of(Store& store, std::span<const SeriesSummary> everything,
                    const LabelMatch& match) {
  auto values = values_of_label(everything, match.name);
  std::erase(values, "");
  if (values.empty()) {
    auto names = label_names_in(store, {});
    names.insert(names.end(), {"event", "since", "until"});
    throw UsageError(printable(unknown_name_message("label", match.name, names)));
  }
  if (has_value(everything, match)) return {};
  return printable(unknown_name_message(match.name, match.value, values));
}

std::string why_nothing_matches(Store& store, StoreSelection selection) {
  const auto everything = store.list(keeping(selection.matches));
  if (everything.empty()) return "it is empty";
  for (const auto& match : selection.matches) {
    auto flaw = flaw_of(store, everything, match);
    if (!flaw.empty() && !match.is_negated) return flaw;
  }
  const auto always = store.list({.matches = selection.matches});
  if (always.empty()) return "none has all of these labels at once";
  const auto whole = whole_of(always);
  return fmt::format("no window starts{}{}{}, and those{} are from {} to {}",
                     selection.from != 0 ? " at or after " + moment_text(selection.from) : "",
                     selection.from != 0 && selection.until != 0 ? " and" : "",
                     selection.until != 0 ? " before " + moment_text(selection.until) : "",
                     selection.matches.empty() ? " that it has" : " with these labels",
                     moment_text(whole.start), moment_text(whole.end));
}

}  // namespace

std::vector<SeriesSummary> survey_selection(const Host& host, Store& store,
                                            const std::string& location, StoreSelection selection) {
  selection.kept_labels = {std::string(label_names::process), std::string(label_names::state)};
  auto summaries = store.list(keeping(selection.matches, selection));
  if (summaries.empty()) {
    throw Error(fmt::format("{} has no such samples: {}", printable(location),
                            why_nothing_matches(store, selection)));
  }
  // A slip in one of these would go unseen, since the others still select something.
  std::vector<LabelMatch> unconfirmed;
  std::ranges::copy_if(selection.matches, std::back_inserter(unconfirmed), [&](const auto& match) {
    return match.is_negated || match.value.empty() || !has_value(summaries, match);
  });
  if (unconfirmed.empty()) return summaries;
  const auto everything = store.list(keeping(unconfirmed));
  for (const auto& match : unconfirmed) {
    if (const auto flaw = flaw_of(store, everything, match); !flaw.empty() && !match.value.empty())
      host.warn(flaw);
  }
  return summaries;
}

std::vector<std::string> label_names_in(Store& store, StoreSelection selection) {
  selection.keeps_all_labels = true;
  return names_of_labels(store.list(selection));
}

SeriesSummary whole_of(std::span<const SeriesSummary> summaries) {
  SeriesSummary whole{.start = UINT64_MAX};
  for (const auto& each : summaries) {
    whole.start = std::min(whole.start, each.start);
    whole.end = std::max(whole.end, each.end);
    whole.samples += each.samples;
    whole.sums += each.sums;
  }
  return whole;
}

}  // namespace perfhost::sources
