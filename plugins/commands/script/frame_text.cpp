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

void FrameText::prepare_locations() {
  if (needs_names() || !style_.last_frames.empty()) recording_.names().name_all();
  const auto& locations = recording_.catalog().locations;
  std::vector<LocationId> fresh;
  for (LocationId id(texts_.size()); id < locations.size(); ++id) {
    if (locations[id].inline_level == 0) fresh.push_back(id);
  }
  std::vector<std::string> made(fresh.size());
  recording_.names().for_each_neighbourhood(fresh, [&](std::span<const std::uint32_t> indexes) {
    for (const std::uint32_t index : indexes) made[index] = describe(fresh[index]);
  });
  texts_.resize(locations.size());
  for (std::size_t index = 0; index < fresh.size(); ++index) keep(fresh[index], made[index]);
}

bool FrameText::is_last_level(LocationId level) const {
  auto& names = recording_.names();
  return !style_.last_frames.empty() &&
         style_.last_frames.contains(names.symbol(names.symbol_of(level)).name);
}

void FrameText::keep(LocationId location, std::string_view text) {
  texts_[location] = store_.keep(text);
  if (style_.last_frames.empty()) return;
  for (const LocationId level : recording_.names().expand_inlines(location)) {
    if (is_last_level(level)) last_frames_.insert(location);
  }
}

void FrameText::prepare(LocationId location) {
  if (location >= texts_.size()) texts_.resize(recording_.catalog().locations.size());
  if (texts_[location].empty()) keep(location, describe(location));
}

void FrameText::prepare_sample(const model::Batch& batch, std::uint32_t row) {
  const StackId top = shows_stacks_ ? batch.stack[row] : no_stack;
  if (top == no_stack) return prepare(batch.location[row]);
  const auto& stacks = recording_.catalog().stacks;
  for (StackId stack = top; stack != no_stack && stack_uses_[top] == 0;
       stack = stacks[stack].caller)
    prepare(stacks[stack].label);
  note_use(top);
}

std::uint16_t FrameText::keep_whole(StackId stack) {
  std::string lines;
  for_each_frame(stack, [&](std::string_view frame) { lines += frame; });
  whole_stack_bytes_ += lines.size();
  whole_stacks_.push_back(store_.keep(lines));
  return static_cast<std::uint16_t>(hot + whole_stacks_.size() - 1);
}

std::string FrameText::describe(LocationId location) const {
  if (!shows_stacks_) return describe_level(location, location) + "\n";
  // Inlined frames differ only in name and line, and llvm-profgen takes bare addresses alone.
  const auto levels = fields_[sym] || fields_[srcline] ? recording_.names().expand_inlines(location)
                                                       : model::Names::Expansion{location, 1};
  const auto address =
      fmt::format("{:16x}", recording_.catalog().locations[location].shown_address());
  std::string lines;
  for (const LocationId level : levels) {
    lines.append("\t").append(address).append(describe_level(level, location)).append("\n");
    if (is_last_level(level)) break;
  }
  return lines;
}

std::string FrameText::describe_level(LocationId level, LocationId recorded) const {
  if (!needs_names()) return {};
  auto& names = recording_.names();
  const auto& symbol = names.symbol(names.symbol_of(level));
  // An inlined function has no start of its own, so offsets count from the one that holds it.
  const auto& holder = names.symbol(names.symbol_of(recorded));
  const auto& location = recording_.catalog().locations[level];
  const auto& file = recording_.catalog().files[location.file];

  std::string text;
  if (fields_[sym]) {
    text.append(" ").append(symbol.name);
    if (fields_[symoff] && !holder.is_unknown && holder.length != 0) {
      text += fmt::format("+{:#x}", location.address - holder.start);
    }
  }
  if (fields_[dso] && !symbol.is_inlined) {
    const auto path = printable(style_.path_of(file));
    text.append(" (")
        .append(!shows_stacks_ ? path
                : file.cut     ? "[cut]"
                               : without_blanks(path))
        .append(")");
  }
  if (fields_[srcline] && (location.file != unknown_file || !symbol.is_unknown)) {
    const auto [path, line] = names.source_line(level);
    const auto shown = style_.full_source_paths ? path : path.substr(path.rfind('/') + 1);
    text += path.empty()
                ? fmt::format("\n  {}[{:x}]", file.name, file.is_added ? 0 : location.address)
                : fmt::format("\n  {}:{}", printable(shown), line);
  }
  return symbol.is_inlined ? text + " (inlined)" : text;
}

}  // namespace perfhost::script
