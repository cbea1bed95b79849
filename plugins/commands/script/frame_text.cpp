#include "frame_text.hpp"

#include <fmt/format.h>

#include <bit>
#include <charconv>

#include "support/printable.hpp"

namespace perfhost::script {

namespace {

// Tools that fold stacks take the file from after the last blank, and drop a frame where that
// fails.
std::string without_blanks(std::string_view path) {
  std::string text;
  for (const char letter : path)
    text += letter == ' ' ? std::string("\\040") : std::string(1, letter);
  return text;
}

}  // namespace

std::string_view FrameText::keep_whole(StackId stack) {
  std::string lines;
  for_each_frame(stack, [&](std::string_view frame) { lines += frame; });
  whole_stack_bytes_ += lines.size();
  return whole_stacks_.emplace_back(texts_.keep(lines));
}

std::string_view FrameText::address_text(std::uint64_t sampled) {
  const std::size_t digits = (std::bit_width(sampled | 1) + 3U) / 4;
  address_.fill(' ');
  std::to_chars(address_.end() - digits, address_.end(), sampled, 16);
  return {address_.data(), address_.size()};
}

void FrameText::add_ending(LocationId location, std::uint64_t sampled) {
  const auto text =
      std::string(address_text(sampled)) + describe_level(location, location, false) + "\n";
  endings_.resize(recording_.catalog().locations.size());
  endings_[location] = {sampled, texts_.keep(text)};
}

std::string FrameText::describe_frame(LocationId location) {
  // Inlined frames differ only in name and line, and llvm-profgen takes bare addresses alone.
  const auto levels = fields_[sym] || fields_[srcline] ? recording_.names().expand_inlines(location)
                                                       : model::Names::Expansion{location, 1};
  const auto address =
      fmt::format("{:16x}", recording_.catalog().locations[location].shown_address());
  std::string lines;
  for (const LocationId level : levels) {
    lines.append("\t").append(address).append(describe_level(level, location, true)).append("\n");
  }
  return lines;
}

std::string FrameText::describe_level(LocationId level, LocationId recorded, bool is_in_stack) {
  if (!fields_[sym] && !fields_[dso] && !fields_[srcline] && level == recorded) return {};
  auto& names = recording_.names();
  const auto& symbol = names.symbol(names.symbol_of(level));
  // An inlined function has no start of its own, so offsets count from the one that holds it.
  const auto& holder = names.symbol(names.symbol_of(recorded));
  const auto& location = recording_.catalog().locations[level];
  const auto& file = recording_.catalog().files[location.file];

  std::string text;
  if (fields_[sym]) {
    text.append(" ").append(symbol.name);
    if (fields_[symoff] && holder.length != 0) {
      text += fmt::format("+{:#x}", location.address - holder.start);
    }
  }
  if (fields_[dso] && !symbol.is_inlined) {
    const auto path = printable(style_.path_of(file));
    text.append(" (")
        .append(!is_in_stack ? path
                : file.cut   ? "[cut]"
                             : without_blanks(path))
        .append(")");
  }
  if (fields_[srcline] && (location.file != unknown_file || !symbol.is_unknown)) {
    const auto [path, line] = names.source_line(level);
    const auto shown = style_.full_source_paths ? path : path.substr(path.rfind('/') + 1);
    text += path.empty() ? fmt::format("\n  {}[{:x}]", file.name, location.address)
                         : fmt::format("\n  {}:{}", printable(shown), line);
  }
  return symbol.is_inlined ? text + " (inlined)" : text;
}

}  // namespace perfhost::script
