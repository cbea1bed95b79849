#include "source_code.hpp"

#include <sstream>

#include "os/file_descriptor.hpp"
#include "support/printable.hpp"

namespace perfhost::script {

const std::vector<std::string>& SourceCode::lines_of(std::string_view path) {
  const auto [entry, is_new] = files_.try_emplace(path);
  if (is_new) {
    std::istringstream file(kernel::read_file(std::string(path)).value_or(""));
    for (std::string line; std::getline(file, line);) {
      if (line.ends_with('\r')) line.pop_back();
      entry->second.push_back(printable_lines(line));
    }
  }
  return entry->second;
}

void SourceCode::add(Text& text, std::int32_t thread, symbols::SourceLine place) {
  if (place.line == 0) return;
  const auto last = std::exchange(last_shown_[thread], place);
  if (last.line == place.line && last.path == place.path) return;
  const auto& lines = lines_of(place.path);
  if (place.line > lines.size()) return;
  text.add(FMT_COMPILE("|{:<8} {}\n"), place.line, lines[place.line - 1]);
}

}  // namespace perfhost::script
