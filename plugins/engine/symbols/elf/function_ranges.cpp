#include "engine/symbols/elf/function_ranges.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>

namespace perfhost::symbols {
namespace {

constexpr std::uint8_t form_bits = 0x0f;

// Reads the numbers of `.eh_frame`, in the encodings that have a fixed size.
class EncodedReader {
 public:
  EncodedReader(const LoadedImage& image, Region region) : image_(image), rest_(region) {}

  Region rest() const { return rest_; }

  std::optional<std::uint64_t> read(std::uint64_t encoding) {
    const std::size_t size = size_of(encoding);
    const std::uint64_t base = encoding & ~std::uint64_t{form_bits};
    if (size == 0 || size > rest_.bytes.size() || (base != 0 && base != DW_EH_PE_pcrel))
      return std::nullopt;
    std::uint64_t value = image_.number_in(rest_.bytes.substr(0, size));
    if ((encoding & DW_EH_PE_signed) != 0) {
      const std::uint64_t sign = std::uint64_t{1} << (8 * size - 1);
      value = (value ^ sign) - sign;
    }
    if (base == DW_EH_PE_pcrel) value += rest_.address;
    skip(size);
    return value;
  }

  std::uint8_t byte() {
    if (rest_.bytes.empty()) return DW_EH_PE_omit;
    const auto value = static_cast<std::uint8_t>(rest_.bytes.front());
    skip(1);
    return value;
  }

 private:
  void skip(std::size_t size) { rest_ = {rest_.address + size, rest_.bytes.substr(size)}; }

  std::size_t size_of(std::uint64_t encoding) const {
    switch (encoding & (form_bits & ~DW_EH_PE_signed)) {
      case DW_EH_PE_absptr:
        return image_.pointer_size();
      case DW_EH_PE_udata2:
        return 2;
      case DW_EH_PE_udata4:
        return 4;
      case DW_EH_PE_udata8:
        return 8;
      default:
        return 0;
    }
  }

  const LoadedImage& image_;
  Region rest_;
};

// Returns the offset of the next one. libdw keeps no state for this.
std::optional<Dwarf_Off> read_cfi_entry(const LoadedImage& image, Region frames, Dwarf_Off offset,
                                        Dwarf_CFI_Entry& entry) {
  if (offset >= frames.bytes.size()) return std::nullopt;
  Elf_Data data{.d_buf = const_cast<char*>(frames.bytes.data()), .d_size = frames.bytes.size()};
  Dwarf_Off next = 0;
  if (dwarf_next_cfi(image.header().e_ident, &data, true, offset, &next, &entry) != 0)
    return std::nullopt;
  return next;
}

// Empty unless it lies within the whole.
Region part_between(Region whole, const std::uint8_t* first, const std::uint8_t* end) {
  if (first == nullptr || end < first) return {};
  const auto offset =
      static_cast<std::size_t>(reinterpret_cast<const char*>(first) - whole.bytes.data());
  if (offset > whole.bytes.size()) return {};
  return {whole.address + offset,
          whole.bytes.substr(offset, static_cast<std::size_t>(end - first))};
}

// Each letter of the augmentation may have data, in the same order.
std::uint8_t encoding_of_addresses(const LoadedImage& image, Region frames, const Dwarf_CIE& cie) {
  const std::string_view letters = cie.augmentation;
  if (!letters.starts_with('z')) return letters.empty() ? DW_EH_PE_absptr : DW_EH_PE_omit;
  if (cie.augmentation_data_size > frames.bytes.size()) return DW_EH_PE_omit;
  EncodedReader data(image, part_between(frames, cie.augmentation_data,
                                         cie.augmentation_data + cie.augmentation_data_size));
  for (const char letter : letters) {
    if (letter == 'R') return data.byte();
    if (letter == 'L') data.byte();
    if (letter == 'P' && !data.read(data.byte() & form_bits)) return DW_EH_PE_omit;
  }
  return DW_EH_PE_absptr;
}

}  // namespace

FunctionRanges::FunctionRanges(const LoadedImage& image, Region section)
    : image_(image), frames_(section) {
  if (!use_index(image.segment(PT_GNU_EH_FRAME))) make_index();
}

bool FunctionRanges::use_index(Region header) {
  EncodedReader reader(image_, header);
  if (reader.byte() != 1) return false;  // The version.
  const std::uint8_t frames_encoding = reader.byte();
  const std::uint8_t count_encoding = reader.byte();
  const std::uint8_t index_encoding = reader.byte();
  const auto frames = reader.read(frames_encoding);
  if (!frames) return false;
  if (frames_.bytes.empty()) frames_ = {*frames, image_.bytes_at(*frames)};
  const auto count = reader.read(count_encoding).value_or(0);
  if (count == 0 || count > reader.rest().bytes.size() / 8 ||
      index_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4)) {
    return false;
  }
  index_ = reader.rest().bytes.substr(0, count * 8);
  index_base_ = header.address;
  return true;
}

void FunctionRanges::make_index() {
  Dwarf_CFI_Entry entry;
  for (Dwarf_Off offset = 0; const auto next = read_cfi_entry(image_, frames_, offset, entry);) {
    if (const auto range = range_of(offset)) own_index_.emplace_back(range->start, offset);
    if (*next <= offset) break;
    offset = *next;
  }
  std::ranges::sort(own_index_);
}

// The offset of the entry for the last function that starts no later.
std::optional<std::uint64_t> FunctionRanges::entry_before(std::uint64_t address) const {
  if (index_.empty()) {
    const auto after = std::ranges::upper_bound(own_index_, std::pair(address, UINT64_MAX));
    return after != own_index_.begin() ? std::optional(std::prev(after)->second) : std::nullopt;
  }
  const auto address_in = [&](std::size_t word) {
    const auto distance = static_cast<std::int32_t>(image_.number_in(index_.substr(word * 4, 4)));
    return index_base_ + static_cast<std::uint64_t>(distance);
  };
  std::size_t low = 0;
  for (std::size_t high = index_.size() / 8; low < high;) {
    const std::size_t middle = low + (high - low) / 2;
    if (address_in(2 * middle) <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low != 0 ? std::optional(address_in(2 * low - 1) - frames_.address) : std::nullopt;
}

std::optional<CodeRange> FunctionRanges::range_of(std::uint64_t entry) const {
  Dwarf_CFI_Entry own;
  Dwarf_CFI_Entry common;
  if (!read_cfi_entry(image_, frames_, entry, own) || dwarf_cfi_cie_p(&own) ||
      !read_cfi_entry(image_, frames_, own.fde.CIE_pointer, common) || !dwarf_cfi_cie_p(&common)) {
    return std::nullopt;
  }
  const std::uint8_t encoding = encoding_of_addresses(image_, frames_, common.cie);
  EncodedReader reader(image_, part_between(frames_, own.fde.start, own.fde.end));
  const auto start = reader.read(encoding);
  const auto length = reader.read(encoding & form_bits).value_or(0);
  // A linker may leave the entry of a function that it removed, with no place.
  if (!start || length == 0 || length > image_.code_at(*start).size()) return std::nullopt;
  return CodeRange{*start, length};
}

std::optional<CodeRange> FunctionRanges::at(std::uint64_t address) const {
  const auto entry = entry_before(address);
  const auto range = entry ? range_of(*entry) : std::nullopt;
  return range && address - range->start < range->length ? range : std::nullopt;
}

}  // namespace perfhost::symbols
