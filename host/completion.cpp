#include "completion.hpp"

#include <perfhost/format.h>
#include <perfhost/sort_key.h>

#include <algorithm>
#include <set>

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

Words spellings_of(std::span<const Option> options) {
  Words words;
  for (const auto& option : options) {
    words.insert(option.long_name.empty() ? std::string{'-', option.short_name}
                                          : "--" + option.long_name);
  }
  return words;
}

const Option* taker_of_value(std::span<const Option> options, std::string_view spelling) {
  const auto found = std::ranges::find_if(options, [&](const Option& option) {
    return option.value_kind == PERFHOST_VALUE_REQUIRED &&
           ((!option.long_name.empty() && spelling == "--" + option.long_name) ||
            spelling == std::string{'-', option.short_name});
  });
  return found != options.end() ? &*found : nullptr;
}

Words values_of(const Registry& registry, const Option& option) {
  if (option.value_name == "KEY[,...]") return registry.names_of(PERFHOST_SORT_KEY_1);
  if (option.value_name == "FORMAT") return registry.names_of(PERFHOST_FORMAT_1);
  return {};
}

}  // namespace

std::string completions(const Registry& registry, const CompletionRequest& request) {
  const auto& [command, options, previous_word, word] = request;
  const auto equals = word.starts_with("--") ? word.find('=') : std::string::npos;
  const auto* option =
      taker_of_value(options, equals != std::string::npos ? word.substr(0, equals) : previous_word);
  const auto lead = option != nullptr ? word.substr(0, word.find_last_of("=,{") + 1) : "";
  const auto endings = option != nullptr       ? values_of(registry, *option)
                       : word.starts_with('-') ? spellings_of(options)
                                               : next_words(registry, command);
  std::string lines;
  for (const auto& ending : endings) {
    if (const auto whole = lead + ending; whole.starts_with(word)) lines.append(whole) += '\n';
  }
  return lines;
}

}  // namespace perfhost::host
