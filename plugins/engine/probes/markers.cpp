#include "engine/probes/markers.hpp"

#include <fmt/format.h>

#include <charconv>

#include "abi/bytes.hpp"
#include "engine/probes/registers.hpp"
#include "engine/probes/storage.hpp"
#include "perf/ring_buffer.hpp"
#include "support/text_scanner.hpp"

namespace perfhost::probes {
namespace {

constexpr std::uint32_t marker_note = 3;

Marker parse_note(const symbols::ElfFile& file, std::string_view bytes) {
  kernel::ByteReader reader(bytes, kernel::ByteOrder::native);
  const auto address = [&] {
    return gelf_getclass(file.get()) == ELFCLASS64 ? reader.u64() : reader.u32();
  };
  Marker marker{.address = address()};
  // Prelinking moves this section, but not the addresses in the notes.
  const auto* base = file.section(".stapsdt.base");
  const std::uint64_t noted_base = address();
  const std::uint64_t shift = base != nullptr ? base->header.sh_addr - noted_base : 0;
  marker.address += shift;
  if (const std::uint64_t semaphore = address()) marker.semaphore = semaphore + shift;
  TextScanner texts(reader.rest());
  marker.provider = texts.until('\0');
  marker.name = texts.until('\0');
  for (TextScanner words(texts.until('\0')); !words.rest().empty();) {
    const auto word = words.word();
    // aarch64 writes "[sp, 16]".
    if (!marker.operands.empty() && marker.operands.back().ends_with(',')) {
      marker.operands.back() += word;
    } else {
      marker.operands.emplace_back(word);
    }
  }
  return marker;
}

std::optional<std::int64_t> integer_in(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return end == text.data() + text.size() ? std::optional(value) : std::nullopt;  // None is 0.
}

// "SYMBOL", "SYMBOL+8" or "8+SYMBOL".
std::optional<Storage> at_symbol(const Program& program, std::string_view text) {
  TextScanner parts(text);
  auto name = parts.until('+');
  auto offset = parts.rest();
  if (integer_in(name)) std::swap(name, offset);
  const auto* symbol = program.symbol_named(name);
  const auto distance = integer_in(offset);
  if (symbol == nullptr || !distance) return std::nullopt;
  return Storage{"", true, static_cast<std::int64_t>(symbol->address) + *distance};
}

std::optional<Storage> parse_operand(const Program& program, std::string_view text) {
  if (text.empty()) return std::nullopt;
  if (const auto value = integer_in(text.substr(text.starts_with('$') ? 1 : 0))) {
    return Storage{fmt::format("\\{}", *value)};
  }
  TextScanner parts(text.substr(text.starts_with('[') ? 1 : 0));
  std::string_view base = text;
  std::string_view offset;
  if (text.ends_with(']')) {
    TextScanner inside(parts.until(']'));
    base = inside.until(',');
    offset = inside.rest().substr(inside.rest().starts_with('#') ? 1 : 0);
  } else if (text.ends_with(')')) {
    offset = parts.until('(');
    base = parts.until(')');
  }
  if (base == "%rip") return at_symbol(program, offset);
  auto name = register_by_name(program.machine(), base);
  const auto distance = integer_in(offset);
  if (name.empty() || !distance) return std::nullopt;
  return Storage{std::move(name), base != text, *distance};
}

}  // namespace

std::vector<Marker> read_markers(const Program& program) {
  std::vector<Marker> markers;
  const auto* file = program.file();
  const auto* notes = file != nullptr ? file->section(".note.stapsdt") : nullptr;
  if (notes == nullptr) return markers;
  GElf_Nhdr header;
  std::size_t name = 0;
  std::size_t content = 0;
  for (std::size_t next = 0;
       (next = gelf_getnote(notes->data(), next, &header, &name, &content)) != 0;) {
    if (header.n_type != marker_note) continue;
    auto marker = parse_note(*file, notes->bytes().substr(content, header.n_descsz));
    if (!program.code_at(marker.address).empty()) markers.push_back(std::move(marker));
  }
  return markers;
}

bool has_ambiguous_semaphore(const Program& program, const Marker& marker) {
  const auto offset = marker.semaphore != 0 ? program.offset_of(marker.semaphore) : std::nullopt;
  if (!offset) return false;
  const std::uint64_t page = *offset / kernel::page_size();
  int mappings = 0;
  GElf_Phdr segment;
  for (int index = 0; gelf_getphdr(program.file()->get(), index, &segment) != nullptr; ++index) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0 && segment.p_offset <= *offset &&
        page * kernel::page_size() < segment.p_offset + segment.p_filesz) {
      ++mappings;
    }
  }
  return mappings > 1;
}

std::optional<Fetch> fetch_operand(const Program& program, const Marker& marker,
                                   std::size_t index) {
  const std::string_view operand = marker.operands[index];
  const auto at = operand.find('@');
  // A float's size is followed by 'f'.
  const auto size = at == std::string_view::npos ? 8 : integer_in(operand.substr(0, at));
  const auto storage = parse_operand(program, operand.substr(at + 1));
  if (!size || !storage) return std::nullopt;
  return Fetch{fmt::format("arg{}", index + 1), storage->text(program, {marker.address}),
               fmt::format("{}{}", *size < 0 ? 's' : 'u', 8 * std::abs(*size))};
}

}  // namespace perfhost::probes
