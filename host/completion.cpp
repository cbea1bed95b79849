#include "completion.hpp"

#include <perfhost/format.h>
#include <perfhost/sort_key.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

namespace perfhost::host {
namespace {

using Words = std::set<std::string>;

// The commands, or the actions of one.
Words next_words(const Registry& registry, const std::string& command) {
  const auto lead = command.empty() ? "" : command + " ";
  Words words;
  for (const auto& name : registry.names_of(PERFHOST_COMMAND_1)) {
    if (name.starts_with(lead) && name.find(' ', lead.size()) == std::string::npos) {
      words.insert(name.substr(lead.size()));
    }
  }
  return words;
}

// Those of a usage that starts as "red|green NAME" does.
Words choices_in(std::string_view usage) {
  Words words;
  boost::split(words, usage.substr(0, usage.find(' ')), boost::is_any_of("|"));
  return words.size() > 1 ? words : Words();
}

Words spellings_of(std::span<const Option> options, bool negated) {
  Words words;
  for (const auto& [name, letter, value_kind, value_name, help] : options) {
    words.insert(name.empty() ? std::string{'-', letter} : "--" + name);
    if (negated && value_kind == PERFHOST_VALUE_NONE && !name.empty() && !name.starts_with("no-"))
      words.insert("--no-" + name);
  }
  return words;
}

Offers values_of(const Registry& registry, const Option& option) {
  if (option.value_name == "KEY[,...]") return {registry.names_of(PERFHOST_SORT_KEY_1)};
  if (option.value_name == "FORMAT") return {registry.names_of(PERFHOST_FORMAT_1)};
  return {.events = option.value_name.starts_with("EVENT")};
}

}  // namespace

Offers offers_for(const Registry& registry, const CompletionRequest& request) {
  // The parser shows what the word would be taken for, by where a mark in its place ends up.
  const std::string mark = "\x01";
  const auto& word = request.word;
  const auto lead = word.starts_with("--") ? word.substr(0, word.find('=') + 1) : "";
  auto arguments = request.arguments;
  arguments.push_back(lead + mark);
  const auto [uses, rest] = parse_arguments(request.options, arguments, request.order);
  if (!uses.empty() && uses.back().value == mark) {
    const auto& option = request.options[uses.back().option];
    if (option.value_kind != PERFHOST_VALUE_OPTIONAL) return values_of(registry, option);
  }
  const bool is_first = rest.size() <= 1;
  if (std::ranges::count(arguments, "--") != 0) return {};
  if (!is_first && request.order == Order::options_first) return {};  // It is for a workload.
  if (word.starts_with('-')) return {spellings_of(request.options, word.starts_with("--no"))};
  if (!is_first) return {};
  auto words = next_words(registry, request.command);
  words.merge(choices_in(request.usage));
  return {words};
}

}  // namespace perfhost::host
