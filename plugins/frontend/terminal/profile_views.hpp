#pragma once

#include "frontend/terminal/browser.hpp"
#include "frontend/terminal/dialogs.hpp"

namespace perfhost::terminal {

std::unique_ptr<View> make_table_view(Browser& browser);
std::unique_ptr<View> make_flame_view(Browser& browser);
// With `ends_browser`, q does not go back to the table.
std::unique_ptr<View> make_listing_view(Browser& browser, browsing::Subject function,
                                        bool ends_browser = false);

// The keys that annotate and zoom to what the cursor is on, and the same as a menu.
std::vector<Binding> subject_bindings(Browser& browser,
                                      const std::function<browsing::Subjects()>& selected);
std::vector<MenuItem> subject_menu(Browser& browser, const browsing::Subjects& subjects);

}  // namespace perfhost::terminal
