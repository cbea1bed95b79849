// An interface of the bundled plugins alone: shows a command's own tables on the terminal. It is a
// plugin's, so that text loads no curses.
#pragma once

#include <perfhost/table.h>

#include <cstdint>

namespace perfhost {

constexpr auto table_browser_interface = "perfhost.table-browser/1";
constexpr auto table_browser_name = "curses";

// A table whose rows each open another. Captions and call chains are shown too.
struct BrowsedTables {
  const char* title;
  const char* about;  // A page of text.
  const perfhost_table* rows;
  void* self;
  // The table lives until the next call.
  perfhost_status (*open_row)(void* self, std::uint32_t row, const perfhost_table** details);
};

struct TableBrowser {
  std::uint32_t size;
  perfhost_status (*check_terminal)();  // Fails with what keeps the browser from opening.
  perfhost_status (*browse)(const BrowsedTables* tables);
};

}  // namespace perfhost
