#pragma once

#include "support/table_browser.hpp"

namespace perfhost::terminal {

void require_terminal();
void browse_tables(const BrowsedTables& tables);

}  // namespace perfhost::terminal
