#pragma once

#include "frontend/terminal/browser.hpp"
#include "frontend/workflows/watcher.hpp"

namespace perfhost {

// Prints each refresh as text, until the target ends, a signal comes or q is pressed. On a terminal
// each takes the place of the last.
void watch_as_text(frontend::Watcher& watcher, browsing::Query query,
                   const terminal::BrowserSettings& settings);

}  // namespace perfhost
