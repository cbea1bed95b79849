#pragma once

#include "frontend/terminal/browser.hpp"
#include "frontend/workflows/watcher.hpp"

namespace perfhost {

// Prints each refresh as text, until the target ends, a signal comes or q is pressed. On a terminal
// each takes the place of the last.
void watch_as_text(watching::Watcher& watcher, browsing::Query query,
                   const screen::BrowserSettings& settings);

}  // namespace perfhost
