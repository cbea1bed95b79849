// Text that an editor or a terminal may have changed on the way.
#pragma once

#include "support/text_scanner.hpp"

namespace perfhost {

// Visits each line that is not blank, without a byte-order mark, however the lines end.
void for_each_saved_line(std::string_view text, auto visit) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  for (TextScanner lines(text); !lines.done();) {
    for (TextScanner parts(lines.line()); !parts.rest().empty();) {
      if (const auto line = parts.until('\r'); !line.empty()) visit(line);
    }
  }
}

}  // namespace perfhost
