#include "help.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <perfhost/format.h>
#include <perfhost/sort_key.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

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
                                   std::string_view interface_id) {
  HelpPage::Section section{title};
  for (const auto& entry : registry.entries()) {
    const auto& declaration = entry.declaration;
    if (declaration.interface_id == interface_id && entry.problem.empty()) {
      auto names = declaration.names;
      // The abbreviations of an action tell nothing new.
      std::erase_if(names, [first = names.front()](const auto& name) {
        return name.find(' ') != name.npos && name != first && first.starts_with(name);
      });
      section.meanings.emplace_back(fmt::to_string(fmt::join(names, ", ")), declaration.summary);
    }
  }
  std::ranges::sort(section.meanings);
  return section;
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

HelpPage program_help(const Registry& registry, std::span<const Option> options) {
  return {"perfhost",
          "[OPTIONS] COMMAND [ARGUMENTS]",
          "A profiler with the commands and files of perf",
          {provider_section(registry, "Commands", PERFHOST_COMMAND_1),
           provider_section(registry, "Sort keys", PERFHOST_SORT_KEY_1),
           provider_section(registry, "Formats", PERFHOST_FORMAT_1), option_section(options)},
          "'perfhost COMMAND --help' lists the options of a command."};
}

HelpPage command_help(const Entry& command, const char* arguments,
                      std::span<const Option> options) {
  return {"perfhost " + command.name(),
          arguments != nullptr ? fmt::format("[OPTIONS] {}", arguments) : "[OPTIONS]",
          command.declaration.summary,
          {option_section(options)}};
}

std::string as_text(const HelpPage& page) {
  auto text = fmt::format("Usage: {} {}\n\n{}\n", page.name, page.arguments, page.summary);
  for (const auto& [title, meanings] : page.sections) {
    text += fmt::format("\n{}:\n", title);
    for (const auto& [term, meaning] : meanings) text += definition(term, meaning);
  }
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
  return text + ".SH SEE ALSO\n" +
         (page.name == "perfhost" ? "\\fBperfhost\\-\\fICOMMAND\\fR(1)" : "\\fBperfhost\\fR(1)") +
         ", and the manual in the folder share/doc/perfhost.\n";
}

}  // namespace perfhost::host
