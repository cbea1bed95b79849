#include "engine/model/source_texts.hpp"

#include "engine/symbols/dwarf/source_stamp.hpp"
#include "os/file_descriptor.hpp"

namespace perfhost::model {

perfhost_source_text SourceTexts::line(LocationId location, std::uint32_t number) {
  const auto path = names_.source_line(location).path;
  const auto [entry, is_new] = texts_.try_emplace({catalog_.locations[location].file, path});
  if (is_new) {
    const auto& binary = catalog_.files[catalog_.locations[location].file].binary;
    entry->second = read(location, std::string(binary ? binary->find_source(path) : path));
  }
  const auto& [bytes, starts, problem] = entry->second;
  if (number == 0 || number >= starts.size()) return {.problem = borrow(problem)};
  const auto text =
      std::string_view(bytes).substr(starts[number - 1], starts[number] - starts[number - 1]);
  return {.exists = 1, .text = borrow(text.substr(0, text.find_last_not_of("\r\n") + 1))};
}

SourceTexts::Text SourceTexts::read(LocationId location, const std::string& path) const {
  constexpr off_t largest_file = 32 << 20;
  const auto file = kernel::open_regular_file(path);
  if (!file) return {.problem = "was not found"};
  if (file.status().st_size > largest_file) return {.problem = "is larger than 32 MiB"};
  std::string bytes(static_cast<std::size_t>(file.status().st_size), '\0');
  bytes.resize(file.read(bytes));
  const auto* stamp = names_.source_stamp(location);
  const auto doubt =
      stamp != nullptr ? symbols::doubt_about_source(*stamp, bytes, file.status().st_mtim) : "";
  if (!doubt.empty()) return {.problem = doubt};
  auto starts = symbols::find_line_starts(bytes);
  return {std::move(bytes), std::move(starts)};
}

}  // namespace perfhost::model
