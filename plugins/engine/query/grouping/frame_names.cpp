#include "engine/query/grouping/frame_names.hpp"

#include <fmt/format.h>

#include "engine/query/branch_history.hpp"

namespace perfhost::grouping {

using Frames = ChainStyle::Frames;

FrameNames::FrameNames(query::Recording& recording, Frames kind, bool with_full_paths)
    : recording_(recording), kind_(kind), with_full_paths_(with_full_paths) {}

FrameName FrameNames::name_of(LocationId location) {
  const auto symbol = recording_.names().symbol_of(location);
  if (kind_ == Frames::function) return symbol;
  const auto source =
      kind_ == Frames::line ? recording_.names().source_line(location) : symbols::SourceLine{};
  const std::uint64_t place =
      source.path.empty() ? recording_.catalog().locations[location].address : source.line;
  const auto [entry, is_new] = names_.try_emplace({symbol, source.path, place}, examples_.size());
  if (is_new) examples_.push_back(location);
  return entry->second;
}

SymbolId FrameNames::symbol_of(FrameName name) const {
  return kind_ == Frames::function ? SymbolId(name) : recording_.names().symbol_of(examples_[name]);
}

std::string FrameNames::describe_function(SymbolId id) const {
  const auto& symbol = recording_.names().symbol(id);
  return symbol.is_unknown ? fmt::format("{:#x}", symbol.start) : std::string(symbol.name);
}

std::string FrameNames::describe(FrameName name) const {
  auto& names = recording_.names();
  const auto id = symbol_of(name);
  const auto& symbol = names.symbol(id);
  auto text = describe_function(id);
  if (kind_ == Frames::function) {
    text += names.ending_of(id);
  } else {
    if (const auto [path, line] = names.source_line(examples_[name]); !path.empty()) {
      text +=
          fmt::format(" {}:{}", with_full_paths_ ? path : path.substr(path.rfind('/') + 1), line);
    } else if (symbol.length != 0) {
      text += fmt::format(" +{}",
                          recording_.catalog().locations[examples_[name]].address - symbol.start);
    }
  }
  if (symbol.is_inlined) text += " (inlined)";
  const auto* history = kind_ == Frames::address ? recording_.branch_history() : nullptr;
  return history != nullptr ? text + history->note_on(examples_[name]) : text;
}

}  // namespace perfhost::grouping
