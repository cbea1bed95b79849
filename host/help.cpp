#include "help.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <perfhost/format.h>
#include <perfhost/sort_key.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <functional>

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

HelpPage::Section option_section(std::span<const Option> options) {
  HelpPage::Section section{"Options"};
  for (const auto& option : options) section.meanings.emplace_back(synopsis(option), option.help);
  return section;
}

HelpPage::Section provider_section(const Registry& registry, const char* title,
                                   std::string_view interface_id,
                                   const std::function<bool(const Entry&)>& is_wanted = {}) {
  HelpPage::Section section{title};
  for (const auto& entry : registry.entries()) {
    const auto& declaration = entry.declaration;
    if (declaration.interface_id != interface_id || !entry.problem.empty() ||
        (is_wanted && !is_wanted(entry)))
      continue;
    auto names = declaration.names;
    // The abbreviations of an action tell nothing new.
    std::erase_if(names, [first = names.front()](const auto& name) {
      return name.find(' ') != name.npos && name != first && first.starts_with(name);
    });
    section.meanings.emplace_back(fmt::to_string(fmt::join(names, ", ")), declaration.summary);
  }
  std::ranges::sort(section.meanings);
  return section;
}

HelpPage::Section key_section(const Registry& registry) {
  return provider_section(registry, "Sort keys", PERFHOST_SORT_KEY_1);
}

HelpPage::Section format_section(const Registry& registry) {
  return provider_section(registry, "Formats", PERFHOST_FORMAT_1);
}

std::string section_text(const HelpPage::Section& section) {
  auto text = section.title + ":\n";
  for (const auto& [term, meaning] : section.meanings) text += definition(term, meaning);
  return text;
}

// One line of roff, in which nothing that a plugin wrote is taken for a request.
std::string roff(std::string_view text) {
  std::string line = "\\&";
  for (const char letter : text.substr(std::min(text.find_first_not_of(' '), text.size()))) {
    line += letter == '\\'   ? "\\e"
            : letter == '-'  ? "\\-"
            : letter == '\'' ? "\\(aq"
            : letter == '\n' ? " "
                             : std::string(1, letter);
  }
  return line;
}

}  // namespace

HelpPage program_help(const Registry& registry, std::span<const Option> options, bool is_whole) {
  const auto is_everyday = [](const Entry& command) {
    return command.declaration.selector == PERFHOST_COMMAND_EVERYDAY;
  };
  const auto is_other = [&](const Entry& command) {
    const auto first_word = command.name().substr(0, command.name().find(' '));
    const bool is_action =
        first_word != command.name() && registry.has(PERFHOST_COMMAND_1, first_word);
    return !is_everyday(command) && (is_whole || !is_action);
  };
  HelpPage page{"perfhost",
                "[OPTIONS] COMMAND [ARGUMENTS]",
                "A profiler with the commands and files of perf",
                {provider_section(registry, "Everyday commands", PERFHOST_COMMAND_1, is_everyday),
                 provider_section(registry, "Other commands", PERFHOST_COMMAND_1, is_other),
                 option_section(options)},
                {},
                "'perfhost help COMMAND' shows a command's options and examples.\n"
                "'perfhost help keys' and 'perfhost help formats' list the sort keys and formats."};
  if (is_whole)
    page.sections.insert(page.sections.end(), {key_section(registry), format_section(registry)});
  return page;
}

HelpPage command_help(const Registry& registry, const Entry& entry, const perfhost_command& command,
                      std::span<const Option> options) {
  HelpPage page{
      "perfhost " + entry.name(),
      command.arguments != nullptr ? fmt::format("[OPTIONS] {}", command.arguments) : "[OPTIONS]",
      entry.declaration.summary,
      {provider_section(
           registry, "Actions", PERFHOST_COMMAND_1,
           [&](const Entry& other) { return other.name().starts_with(entry.name() + " "); }),
       option_section(options)}};
  std::erase_if(page.sections, [](const auto& section) { return section.meanings.empty(); });
  if (command.examples != nullptr)
    boost::split(page.examples, std::string_view(command.examples), boost::is_any_of("\n"));
  return page;
}

std::string list_of(const Registry& registry, const std::string& topic) {
  if (registry.has(PERFHOST_COMMAND_1, topic)) return "";
  if (topic == "keys") return section_text(key_section(registry));
  return topic == "formats" ? section_text(format_section(registry)) : "";
}

std::string as_text(const HelpPage& page) {
  auto text = fmt::format("Usage: {} {}\n\n{}\n", page.name, page.arguments, page.summary);
  if (!page.examples.empty())
    text += fmt::format("\nExamples:\n  {}\n", fmt::join(page.examples, "\n  "));
  for (const auto& section : page.sections) text += '\n' + section_text(section);
  return page.last_words.empty() ? text : fmt::format("{}\n{}\n", text, page.last_words);
}

std::string as_man_page(const HelpPage& page) {
  auto name = page.name;
  std::ranges::replace(name, ' ', '-');
  auto text = fmt::format(".TH {} 1 \"\" \"perfhost " PERFHOST_VERSION "\"\n.nh\n.ad l\n",
                          roff(boost::to_upper_copy(name)));
  text += fmt::format(".SH NAME\n{} \\- {}\n", roff(name), roff(page.summary));
  text += fmt::format(".SH SYNOPSIS\n\\fB{}\\fR {}\n", roff(page.name), roff(page.arguments));
  for (const auto& [title, meanings] : page.sections) {
    text += fmt::format(".SH {}\n", boost::to_upper_copy(title));
    for (const auto& [term, meaning] : meanings) {
      text += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(term), roff(meaning));
    }
  }
  if (!page.examples.empty()) text += ".SH EXAMPLES\n";
  for (const auto& example : page.examples) text += fmt::format(".PP\n{}\n", roff(example));
  return text + ".SH SEE ALSO\n" +
         (page.name == "perfhost" ? "\\fBperfhost\\-\\fICOMMAND\\fR(1)" : "\\fBperfhost\\fR(1)") +
         ", and the manual in the folder share/doc/perfhost.\n";
}

}  // namespace perfhost::host
