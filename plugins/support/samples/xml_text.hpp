#pragma once

#include <boost/algorithm/string/replace.hpp>
#include <string>

#include "support/printable.hpp"

namespace perfhost::samples {

// As the content of an element. One character that XML forbids would keep a whole picture from
// showing.
inline std::string xml_lines(std::string_view lines) {
  auto text = printable_lines(lines);
  using Escape = std::pair<std::string_view, std::string_view>;
  // XML has no U+FFFE or U+FFFF.
  for (const auto& [raw, escaped] : {Escape{"&", "&amp;"}, Escape{"<", "&lt;"}, Escape{">", "&gt;"},
                                     Escape{"\xef\xbf\xbe", "?"}, Escape{"\xef\xbf\xbf", "?"}}) {
    boost::replace_all(text, raw, escaped);
  }
  return text;
}

inline std::string xml_text(std::string_view line) { return xml_lines(printable(line)); }

}  // namespace perfhost::samples
