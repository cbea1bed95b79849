#include "engine/symbols/listed_symbols.hpp"

#include <utility>

namespace perfhost::symbols {

void ListedSymbols::Content::add_function(std::uint64_t start, std::uint64_t length,
                                          std::string_view name) {
  if (length == 0 || length > UINT32_MAX || name.empty()) return;
  functions_.push_back({start, strings_.keep(name).data(), static_cast<std::uint32_t>(length)});
  function_pieces_.add(start, length);
}

void ListedSymbols::Content::add_line(std::uint64_t start, std::uint64_t length, SourceLine line) {
  if (length == 0 || length > UINT32_MAX) return;
  const bool is_same_file = !lines_.empty() && lines_.back().path == line.path;
  lines_.push_back({is_same_file ? lines_.back().path : strings_.keep(line.path), line.line});
  line_pieces_.add(start, length);
}

ListedSymbols::ListedSymbols(std::function<void(Content&)> fill)
    : content_([fill = std::move(fill)] {
        Content content;
        fill(content);
        content.function_pieces_.seal();
        content.line_pieces_.seal();
        return content;
      }) {}

std::optional<Function> ListedSymbols::function_at(std::uint64_t address) {
  const auto& content = content_.get();
  const auto last = content.function_pieces_.find(address);
  if (!last) return std::nullopt;
  const auto& symbol = content.functions_[*last];
  if (content.overlaps_are_in_doubt) {
    const auto& first =
        content.functions_[content.function_pieces_.find(address, 0).value_or(*last)];
    if (std::string_view(first.name) != symbol.name) return std::nullopt;
  }
  return Function{symbol.start, symbol.size, {&symbol, 1}};
}

SourceLine ListedSymbols::line_at(std::uint64_t address) {
  const auto& content = content_.get();
  const auto found = content.line_pieces_.find(address);
  return found ? content.lines_[*found] : SourceLine();
}

Search ListedSymbols::search() const {
  const auto& content = content_.get();
  if (content.path.empty()) return {};
  return content.problem.empty() ? Search{.used = {content.path}} : Search{.tried = {content.path}};
}

}  // namespace perfhost::symbols
