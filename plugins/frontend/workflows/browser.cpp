#include "frontend/workflows/browser.hpp"

#include "support/commands.hpp"

namespace perfhost::frontend {

std::optional<BrowserTable> choose_browser(const Host& host, DisplayOptions display,
                                           const InputOptions& input, const std::string& setting) {
  if (!display.wants_browser(host, setting)) return std::nullopt;
  const bool insists = display.insists_on_browser();
  const auto decline = [&](const std::string& obstacle) {
    if (insists) throw UsageError("cannot open the browser: " + obstacle);
    return std::nullopt;
  };
  if (!has_provider(host, browser_interface, browser_name))
    return decline("the plugin browse.so is missing");
  if (input.header || input.header_only)
    display.note_text_option(input.header ? "--header" : "--header-only");
  if (!display.text_option().empty()) return decline(display.text_option() + " is for text");

  std::optional<BrowserTable> browser;
  try {
    browser = host.load<BrowserTable>(browser_interface, browser_name).table;
  } catch (const Error& error) {
    if (!insists) host.warn(error.what());
    return decline(error.what());
  }
  return insists || browser->can_use_terminal() ? browser : std::nullopt;
}

}  // namespace perfhost::frontend
