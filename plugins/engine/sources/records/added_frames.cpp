#include "engine/sources/records/added_frames.hpp"

#include <fmt/format.h>

#include "support/text_scanner.hpp"

namespace perfhost::sources {
namespace {

std::string_view field_of(std::string_view text) {
  constexpr std::size_t longest = 4096;
  return text.substr(0, std::min(text.find('\0'), longest));
}

}  // namespace

std::string name_of_added(const unwind::AddedFrame& frame) {
  const auto name = field_of(frame.name);
  return fmt::format("{1}{0}{2}{0}{3}{0}{4}", '\0', name.empty() ? "[unknown]" : name,
                     field_of(frame.unwinder), field_of(frame.path), frame.line);
}

std::optional<unwind::AddedFrame> added_frame_of(kernel::Record record) {
  const auto symbol = kernel::KernelSymbolRecord::parse(record);
  if (!is_made_up(symbol.start)) return std::nullopt;
  std::string_view rest(symbol.name.data(), record.data() + record.size());
  const auto next = [&] {
    const auto field = rest.substr(0, rest.find('\0'));
    rest.remove_prefix(std::min(field.size() + 1, rest.size()));
    return field;
  };
  unwind::AddedFrame frame;
  frame.name = next();
  frame.unwinder = next();
  frame.path = next();
  frame.line = static_cast<std::uint32_t>(TextScanner(next()).number());
  // What follows a mark's name is padding, or the record's trailer.
  if (frame.name.starts_with("[cut: ") || frame.unwinder.empty()) return std::nullopt;
  return frame;
}

}  // namespace perfhost::sources
