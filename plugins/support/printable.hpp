// The one place where outside text becomes printable. Programs, recordings and file systems may put
// any bytes in a name, and a terminal would obey some of them.
#pragma once

#include <string>
#include <string_view>

namespace perfhost {

// False for C0 and C1 controls, and for what breaks a line or reorders its text.
bool is_printable_character(char32_t character);

// Whether that is valid UTF-8 of such characters alone. Quick, and most of all for ASCII.
bool is_printable_text(std::string_view text);

// With '?' for each other character, and for each byte that is not UTF-8.
std::string printable(std::string_view text);

// The same, but newlines and tabs stay.
std::string printable_lines(std::string_view text);

// JSON with the same meaning, in which those characters are \u escapes.
std::string printable_json(std::string json);

// Whether a spreadsheet would run a cell that holds this. An apostrophe in front keeps it text.
inline bool starts_as_formula(std::string_view cell) { return cell.find_first_of("=+-@\t\r") == 0; }

}  // namespace perfhost
