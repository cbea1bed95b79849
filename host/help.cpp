#include "help.hpp"

#include <fmt/format.h>
#include <perfhost/format.h>
#include <perfhost/sort_key.h>

#include <map>

namespace perfhost::host {
namespace {

constexpr std::size_t term_width = 28;

std::string definition(const std::string& term, std::string_view meaning) {
  const auto indent = "\n" + std::string(term_width + 2, ' ');
  auto text = fmt::format("  {:{}}{}", term, term_width, term.size() < term_width ? "" : indent);
  for (const char letter : meaning) text += letter == '\n' ? indent : std::string(1, letter);
  return text + '\n';
}

std::string synopsis(const Option& option) {
  std::string text = option.short_name != '\0' ? std::string{'-', option.short_name} : "  ";
  if (!option.long_name.empty()) {
    text += (option.short_name != '\0' ? ", --" : "  --") + option.long_name;
  }
  switch (option.value_kind) {
    case PERFHOST_VALUE_REQUIRED:
      return text + " " + option.value_name;
    case PERFHOST_VALUE_ATTACHED:
      return text + "[=" + option.value_name + "]";
    case PERFHOST_VALUE_OPTIONAL:
      return text + " [" + option.value_name + "]";
    default:
      return text;
  }
}

std::string option_section(std::span<const Option> options) {
  std::string text = "\nOptions:\n";
  for (const auto& option : options) text += definition(synopsis(option), option.help);
  return text;
}

std::string provider_section(const Registry& registry, std::string_view title,
                             std::string_view interface_id) {
  std::map<std::string, std::string> summaries;
  for (const auto& entry : registry.entries()) {
    const auto& declaration = entry.declaration;
    if (declaration.interface_id == interface_id && entry.problem.empty()) {
      summaries.emplace(fmt::to_string(fmt::join(declaration.names, ", ")), declaration.summary);
    }
  }
  auto text = fmt::format("\n{}:\n", title);
  for (const auto& [names, summary] : summaries) text += definition(names, summary);
  return text;
}

}  // namespace

std::string program_help(const Registry& registry, std::span<const Option> options) {
  return "Usage: perfhost [OPTIONS] COMMAND [ARGUMENTS]\n" +
         provider_section(registry, "Commands", PERFHOST_COMMAND_1) +
         provider_section(registry, "Sort keys", PERFHOST_SORT_KEY_1) +
         provider_section(registry, "Formats", PERFHOST_FORMAT_1) + option_section(options) +
         "\n'perfhost COMMAND --help' lists the options of a command.\n";
}

std::string command_help(const Entry& command, const char* arguments,
                         std::span<const Option> options) {
  return fmt::format("Usage: perfhost {} [OPTIONS]{}{}\n\n{}\n{}", command.name(),
                     arguments != nullptr ? " " : "", arguments != nullptr ? arguments : "",
                     command.declaration.summary, option_section(options));
}

}  // namespace perfhost::host
