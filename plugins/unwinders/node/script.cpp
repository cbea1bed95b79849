#include "unwinders/node/script.hpp"

#include <algorithm>
#include <charconv>

#include "unwinders/node/classes.hpp"

namespace perfhost::node {
namespace {

// What has been the same in every release.
constexpr int source_field = 8, name_field = 16, line_field = 24, id_field = 64;
constexpr int functions_field = 88;

// An ES module goes by its URL.
std::string path_of(std::string name) {
  if (name.starts_with("data:")) return "data:";  // The rest is the source itself.
  constexpr std::string_view scheme = "file://";
  if (!name.starts_with(scheme)) return name;
  name = name.substr(scheme.size(), name.find_first_of("?#") - scheme.size());
  for (std::size_t at = 0; at + 2 < name.size(); ++at) {
    std::uint8_t byte = 0;
    const char* digits = &name[at + 1];
    if (name[at] == '%' && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2)
      name.replace(at, 3, 1, static_cast<char>(byte));
  }
  return name;
}

}  // namespace

int Script::id_of(Heap& heap, Tagged script) { return heap.integer(script, id_field); }

Tagged Script::functions_of(Heap& heap, Tagged script) {
  return heap.field(heap.as(heap.layout().type.script, script), functions_field);
}

std::optional<Script> Script::read(Heap& heap, Tagged script) {
  const auto strings = [&] {
    return std::pair(heap.field(script, name_field), heap.field(script, source_field));
  };
  const auto [name, source] = strings();
  if (heap.type_of(name) < 0 || heap.type_of(source) < 0) return std::nullopt;
  Script made;
  if (heap.is_string(name)) {
    const auto text = heap.text_of(name, 1 << 20);
    if (!text) return std::nullopt;
    made.path_ = path_of(to_utf8(*text));
  }
  made.first_line_ = heap.integer(script, line_field);
  const auto text = heap.text_of(source, 64 << 20);
  // The collector may have moved them meanwhile.
  heap.refresh();
  if (strings() != std::pair(name, source) || heap.type_of(source) < 0) return std::nullopt;
  if (text) made.index(*text);
  return made;
}

void Script::index(std::u16string_view source) {
  line_starts_ = {0};
  for (std::size_t at = 0; at < source.size(); ++at) {
    if (source[at] == '\n') line_starts_.push_back(static_cast<int>(at + 1));
  }
  constexpr std::size_t longest_name = 256;
  for (const auto& [offset, name] : find_class_members(source))
    classes_.emplace_hint(classes_.end(), offset, to_utf8(name.substr(0, longest_name)));
}

std::string_view Script::file_name() const {
  if (path_.empty()) return "eval";
  const std::string_view path = path_;
  return path.starts_with("node:") ? path : path.substr(path.rfind('/') + 1);
}

std::uint32_t Script::line_at(int offset) const {
  const auto line = std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin();
  return line == 0 || line + first_line_ < 0 ? 0 : static_cast<std::uint32_t>(line + first_line_);
}

std::uint32_t Script::column_at(int offset) const {
  const auto after = std::ranges::upper_bound(line_starts_, offset);
  if (after == line_starts_.begin()) return 0;
  return static_cast<std::uint32_t>(offset - *std::prev(after)) + 1;
}

std::string_view Script::class_at(int offset) const {
  const auto found = classes_.find(offset);
  return found != classes_.end() ? found->second : std::string_view();
}

}  // namespace perfhost::node
