#include "command_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <perfhost/options.hpp>

namespace perfhost::host {

namespace {

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

std::vector<Option> declared_options(const perfhost_command& command) {
  std::vector<Option> options;
  if (command.describe != nullptr) {
    check(command.describe(&options, [](void* list, const perfhost_option* foreign) {
      const auto option = received(foreign);
      static_cast<std::vector<Option>*>(list)->push_back(
          {text_of(option.long_name), option.short_name, option.value_kind,
           text_of(option.value_name), text_of(option.help)});
    }));
  }
  return options;
}

// Every command has -v, -q and -h, unless it has another use for the letter.
void add_common_options(std::vector<Option>& options) {
  const auto if_free = [&](char letter) {
    return std::ranges::count(options, letter, &Option::short_name) == 0 ? letter : '\0';
  };
  if (std::ranges::count(options, "verbose", &Option::long_name) == 0) {
    options.push_back(
        {.long_name = "verbose",
         .short_name = if_free('v'),
         .help = "Show the settings, events and symbol files in use; twice for more"});
  }
  const auto quiet = std::ranges::find(options, "quiet", &Option::long_name);
  if (quiet == options.end()) {
    options.push_back(
        {.long_name = "quiet", .short_name = if_free('q'), .help = "Show no warnings"});
  } else if (quiet->short_name == '\0') {
    quiet->short_name = if_free('q');
  }
  options.push_back({.long_name = "help", .short_name = if_free('h'), .help = "Show this help"});
}

std::string name_of(const Option& option) {
  return option.long_name.empty() ? std::string(1, option.short_name) : option.long_name;
}

}  // namespace

CommandOptions::CommandOptions(Registry& registry, const perfhost_command& command)
    : all_(declared_options(command)),
      passes_to_(text_of(command.passes_options_to)),
      own_count_(all_.size()) {
  if (!passes_to_.empty()) {
    const auto other = received(static_cast<const perfhost_command*>(
        registry.load(PERFHOST_COMMAND_1, passes_to_, Match::exact).table));
    for (auto& option : declared_options(other)) add(std::move(option));
    passed_count_ = all_.size() - own_count_;
    add_those_of_plugins(registry, text_of(other.takes_options_of));
  }
  add_those_of_plugins(registry, text_of(command.takes_options_of));
  common_start_ = all_.size();
  add_common_options(all_);
}

void CommandOptions::add(Option option) {
  if (std::ranges::count(all_, option.short_name, &Option::short_name) != 0)
    option.short_name = '\0';
  const bool is_free = option.long_name.empty()
                           ? option.short_name != '\0'
                           : std::ranges::count(all_, option.long_name, &Option::long_name) == 0;
  if (is_free) all_.push_back(std::move(option));
}

// They are in the manifests, so no plugin is loaded for its options.
void CommandOptions::add_those_of_plugins(const Registry& registry,
                                          std::string_view interface_ids) {
  const auto wanted = split_list(interface_ids);
  for (const auto& entry : wanted.empty() ? std::span<const Entry>() : registry.entries()) {
    const auto& [interface_id, names, summary, selector] = entry.declaration;
    const auto space = std::min(selector.find(' '), selector.size());
    if (interface_id != PERFHOST_OPTION_1 || !entry.problem.empty() ||
        std::ranges::count(wanted, selector.substr(0, space)) == 0)
      continue;
    const auto value_name = selector.substr(std::min(space + 1, selector.size()));
    const std::uint32_t kind = value_name.empty() ? PERFHOST_VALUE_NONE : PERFHOST_VALUE_REQUIRED;
    add({names.front(), names.size() > 1 && names[1].size() == 1 ? names[1].front() : '\0', kind,
         value_name, summary});
    // A command's own option of that name and kind means the same.
    const auto found = std::ranges::find(all_, names.front(), &Option::long_name);
    if (found != all_.end() && found->value_kind == kind) of_plugins_.push_back(names.front());
  }
}

int CommandOptions::verbosity(std::span<const OptionUse> uses) const {
  int level = 0;
  for (const auto& use : uses) {
    if (use.option >= common_start_ && all_[use.option].long_name == "verbose")
      level = use.negated ? 0 : level + 1;
  }
  return level;
}

bool CommandOptions::is_a_plugins(const OptionUse& use) const {
  return std::ranges::count(of_plugins_, all_[use.option].long_name) != 0;
}

CommandOptions::Use CommandOptions::named(const OptionUse& use) const {
  return {name_of(all_[use.option]), use.value, use.negated};
}

OptionUse CommandOptions::find(const Use& use, const std::string& command) const {
  const auto typed = (use.name.size() == 1 ? "-" : "--") + use.name;
  auto found = std::ranges::find(all_, use.name, name_of);
  if (found == all_.end() && use.name.size() == 1)
    found = std::ranges::find(all_, use.name.front(), &Option::short_name);
  if (found == all_.end()) throw UsageError(fmt::format("{} has no option {}", command, typed));
  if (found->value_kind == PERFHOST_VALUE_REQUIRED && !use.value)
    throw UsageError(fmt::format("option {} needs a value", typed));
  if (found->value_kind == PERFHOST_VALUE_NONE && use.value)
    throw UsageError(fmt::format("option {} takes no value", typed));
  return {static_cast<std::uint32_t>(found - all_.begin()), use.value, use.negated};
}

}  // namespace perfhost::host
