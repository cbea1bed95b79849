#pragma once

#include <perfhost/host.hpp>

#include "frontend/options/display_options.hpp"
#include "frontend/options/report_options.hpp"

namespace perfhost::frontend {

// An interface of the bundled plugins alone. The browser is a plugin, so that text loads no curses.
constexpr auto browser_interface = "perfhost.browser/1";
constexpr auto browser_name = "curses";

struct BrowserTable {
  std::uint32_t size;
  bool (*can_use_terminal)();
  perfhost_status (*report)(const perfhost_host* host, ReportRequest& request);
  perfhost_status (*annotate)(const perfhost_host* host, AnnotateRequest& request);
};

// Nothing if the command is to print text. Throws if --tui asks in vain.
std::optional<BrowserTable> choose_browser(const Host& host, DisplayOptions display,
                                           const InputOptions& input, const std::string& setting);

}  // namespace perfhost::frontend
