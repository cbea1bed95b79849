#include "frontend/options/display_options.hpp"

#include <unistd.h>

#include <cstdlib>

#include "support/commands.hpp"

namespace perfhost::frontend {

void DisplayOptions::declare(Options& options) {
  options.flag("tui", wants_browser_, "Open the browser (default on a terminal)");
  options.custom("stdio", PERFHOST_VALUE_NONE, "", "Print text (default elsewhere)",
                 [this](const Options::Use& use) { wants_browser_ = use.negated; });
}

void DisplayOptions::include(Options& options, Display display, Options own) {
  auto& first = display == Display::text ? text_option_ : browser_option_;
  options.include(std::move(own), [&first](const std::string& name, const Options::Use&) {
    if (first.empty()) first = with_dashes(name);
  });
}

void DisplayOptions::note_text_option(const std::string& name) {
  if (text_option_.empty()) text_option_ = name;
}

bool DisplayOptions::wants_browser(const Host& host, const std::string& setting) const {
  if (wants_browser_) return *wants_browser_;
  if (isatty(STDIN_FILENO) == 0 || isatty(STDOUT_FILENO) == 0) return false;
  const auto usual = host.setting(setting);
  return !usual || usual->parse(parse_truth);
}

void DisplayOptions::require_none_of_browser() const {
  if (!browser_option_.empty())
    throw UsageError("option " + browser_option_ + ": it is for the browser, not for text");
}

void ColourOption::declare(Options& options) {
  options.custom("stdio-color", PERFHOST_VALUE_OPTIONAL, "WHEN",
                 "Colour the large shares: always, never, or auto for a\nterminal alone (default)",
                 [this](const Options::Use& use) {
                   const auto when = use.negated ? "never" : use.value.value_or("always");
                   if (when == "auto") return choice_.reset();
                   choice_ = when == "always" || (when != "never" && parse_truth(when));
                 });
}

bool ColourOption::is_wanted() const {
  const char* terminal = std::getenv("TERM");
  return choice_.value_or(isatty(STDOUT_FILENO) != 0 && terminal != nullptr &&
                          terminal != std::string_view("dumb"));
}

}  // namespace perfhost::frontend
