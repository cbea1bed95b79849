#include "engine/model/source_texts.hpp"

#include "engine/symbols/dwarf/source_stamp.hpp"
#include "os/file_descriptor.hpp"
#include "support/private_sources.hpp"

namespace perfhost::model {

namespace {

// A plugin judges by the recorded path where a text may go, and never sees that of another place.
bool is_safe_stand_in(const std::filesystem::path& place, const std::filesystem::path& recorded) {
  std::error_code error;
  const auto real = std::filesystem::canonical(place, error);
  return !error && real.filename() == recorded.filename() && !is_private_source(real);
}

}  // namespace

perfhost_source_text SourceTexts::line(LocationId location, std::uint32_t number) {
  const auto path = names_.source_line(location).path;
  const auto [entry, is_new] = texts_.try_emplace({catalog_.locations[location].file, path});
  if (is_new) {
    const auto& binary = catalog_.files[catalog_.locations[location].file].binary;
    const auto place = binary ? binary->find_source(path) : path;
    entry->second = place == path || is_safe_stand_in(place, path)
                        ? read(location, std::string(place))
                        : Text{.problem = "was found only as a private file or a link"};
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
