// Finds Go's table through the runtime's description of the module, `runtime.firstmoduledata`. The
// table's own section is no help: an external linker merges it with others, and since Go 1.26 the
// table does not say where the code starts.
#include <algorithm>

#include "support/go_table.hpp"

namespace perfhost {
namespace {

// The words of a module start with a pointer to the table's header, and a slice of its names.
constexpr std::size_t names_word = 1;
constexpr std::size_t text_word = 22;
// From here on, each release has its own order.
constexpr std::size_t first_varying_word = 32;
constexpr std::size_t last_varying_word = 64;

std::optional<GoFormat> format_of(std::uint32_t magic) {
  switch (magic) {
    case 0xfffffffa:
      return GoFormat::go1_16;
    case 0xfffffff0:
      return GoFormat::go1_18;
    case 0xfffffff1:
      return GoFormat::go1_20;
    default:
      return std::nullopt;
  }
}

// 0 unless a slice starts at that word, whose length is its capacity.
std::uint64_t slice_length(const GoImage& image, std::string_view words, std::size_t word) {
  const std::uint64_t length = image.word(words, (word + 1) * image.pointer_size());
  return length == image.word(words, (word + 2) * image.pointer_size()) ? length : 0;
}

std::vector<std::string_view> homes_of_module(const GoImage& image) {
  if (!image.has_sections()) return image.writable_segments();
  for (const auto* name : {".go.module", ".noptrdata"}) {
    if (const auto section = image.section(name); !section.empty()) return {section};
  }
  return {};
}

}  // namespace

std::optional<GoTable> GoTable::find(std::string_view elf_image) {
  auto image = GoImage::of(elf_image);
  if (!image) return std::nullopt;
  const auto homes = homes_of_module(*image);
  if (homes.empty()) return std::nullopt;
  GoTable table(std::move(*image));
  const auto search = [&] {
    return std::ranges::any_of(homes, [&](auto data) { return table.find_module(data); });
  };
  if (search() || (table.image_.read_relocations() && search())) return table;
  return std::nullopt;
}

bool GoTable::find_module(std::string_view data) {
  for (std::size_t at = 0; at < data.size(); at += pointer_size()) {
    const auto module = data.substr(at);
    if (slice_length(image_, module, names_word) != 0 && read_module(module)) return true;
  }
  return false;
}

bool GoTable::read_module(std::string_view module) {
  constexpr std::uint64_t largest_header = 256;
  const std::uint64_t header = image_.pointer(module, 0);
  const std::uint64_t names = image_.pointer(module, names_word * pointer_size());
  if (names - header > largest_header || !read_header(image_.bytes_at(header)) ||
      names_.data() != image_.bytes_at(names).data()) {
    return false;
  }
  if (format_ == GoFormat::go1_16) return true;  // It has addresses, where later ones have offsets.
  const auto text_parts_word = read_text_parts(module);
  if (text_parts_word) find_function_data(module, *text_parts_word);
  return text_parts_word.has_value();
}

bool GoTable::read_header(std::string_view header) {
  const auto format = format_of(image_.u32(header, 0));
  if (!format || image_.number(header, 4, 2) != 0 || image_.number(header, 7, 1) != pointer_size())
    return false;
  format_ = *format;
  quantum_ = static_cast<std::uint8_t>(header[6]);
  const auto word = [&](std::size_t index) {
    return image_.word(header, 8 + index * pointer_size());
  };
  // The parts follow each other.
  const std::size_t first = format_ == GoFormat::go1_16 ? 2 : 3;
  const auto part = [&](std::size_t index) {
    return clipped(clipped(header, 0, word(first + index + 1)), word(first + index));
  };
  names_ = part(0);
  unit_files_ = part(1);
  paths_ = part(2);
  values_ = part(3);
  records_ = clipped(header, word(first + 4));
  count_ = word(0);
  return quantum_ != 0 && !names_.empty() && count_ < records_.size() / (2 * entry_size());
}

// The list is the first slice whose first part is at the start of the code. Returns its word.
std::optional<std::size_t> GoTable::read_text_parts(std::string_view module) {
  constexpr std::uint64_t most_parts = 256;
  const std::size_t size = pointer_size();
  const std::uint64_t text = image_.pointer(module, text_word * size);
  for (std::size_t word = first_varying_word; word <= last_varying_word; ++word) {
    const std::uint64_t count = slice_length(image_, module, word);
    if (count == 0 || count > most_parts) continue;
    const auto parts = image_.bytes_at(image_.pointer(module, word * size));
    if (text == 0 || image_.pointer(parts, 2 * size) != text) continue;
    for (std::size_t at = 0; at < count * 3 * size; at += 3 * size) {
      text_.push_back({image_.word(parts, at), image_.pointer(parts, at + 2 * size)});
    }
    return word;
  }
  return std::nullopt;
}

// Its pointer is just before that list, but how far has changed within one format.
void GoTable::find_function_data(std::string_view module, std::size_t text_parts_word) {
  constexpr std::size_t farthest = 4;
  for (std::size_t distance = 1; distance <= farthest; ++distance) {
    function_data_ =
        image_.bytes_at(image_.pointer(module, (text_parts_word - distance) * pointer_size()));
    if (!function_data_.empty() && has_sound_inline_trees()) return;
  }
  function_data_ = {};
}

// The first call of a tree has a name, and is made by the function itself.
bool GoTable::has_sound_inline_trees() const {
  constexpr std::size_t enough = 16;
  constexpr std::size_t most_functions = 512;
  std::size_t sound = 0;
  for (std::size_t index = 0; index < std::min(count_, most_functions) && sound < enough; ++index) {
    const auto each = function(index);
    const auto call = each ? inlined_call(inline_tree(*each), 0) : std::nullopt;
    if (!each || !call || call->name == 0) continue;
    if (call->name >= names_.size() || names_[call->name - 1] != '\0' ||
        call->call_offset >= each->size || inline_index(*each, call->call_offset) >= 0) {
      return false;
    }
    ++sound;
  }
  return sound != 0;
}

}  // namespace perfhost
