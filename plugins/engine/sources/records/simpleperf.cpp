#include "engine/sources/records/simpleperf.hpp"

#include <protozero/pbf_reader.hpp>

#include "engine/perfdata/feature_update.hpp"

namespace perfhost::sources {

namespace {

using kernel::ByteReader;

enum FileType : std::uint32_t { kernel_image, kernel_module, elf_file };

std::string_view take_text(ByteReader& reader) {
  return reader.text(std::min(reader.rest().find('\0'), reader.rest().size()) + 1);
}

void for_each_entry(std::string_view section, auto visit) {
  for (ByteReader entries(section, kernel::ByteOrder::native); !entries.rest().empty();)
    visit(entries.bytes(entries.u32()));
}

// It says where the lowest address of the code lies in the file, or in a module's memory.
bool has_offset(std::uint32_t type) { return type == elf_file || type == kernel_module; }

constexpr std::uint32_t varint(std::uint32_t field) {
  return protozero::tag_and_type(field, protozero::pbf_wire_type::varint);
}
constexpr std::uint32_t nested(std::uint32_t field) {
  return protozero::tag_and_type(field, protozero::pbf_wire_type::length_delimited);
}

}  // namespace

SimpleperfSymbols::SimpleperfSymbols(const perfdata::Input& input,
                                     const perfdata::Metadata& metadata)
    : SimpleperfSymbols(
          read_feature(input, metadata, perfdata::Feature::simpleperf_files).value_or(""),
          read_feature(input, metadata, perfdata::Feature::simpleperf_files2).value_or("")) {}

SimpleperfSymbols::SimpleperfSymbols(std::string_view first_form,
                                     std::string_view second_form) try {
  for_each_entry(first_form, [this](std::string_view entry) {
    read_first_form({entry, kernel::ByteOrder::native});
  });
  for_each_entry(second_form, [this](std::string_view entry) { read_second_form(entry); });
} catch (const protozero::exception&) {
  throw kernel::MalformedData("a table of symbols is damaged");
}

void SimpleperfSymbols::read_first_form(ByteReader entry) {
  const std::string path(take_text(entry));
  const std::uint32_t type = entry.u32();
  const std::uint64_t lowest_address = entry.u64();
  Table table;
  for (std::uint32_t left = entry.u32(); left != 0; --left)
    table.symbols.push_back({entry.u64(), entry.u32(), std::string(take_text(entry))});
  // Before Android 10 there is no offset, and the code is at that of its address or at 0.
  if (has_offset(type) && entry.rest().size() >= sizeof(std::uint64_t))
    table.bias = lowest_address - entry.u64();
  tables_[path] = std::make_shared<Table>(std::move(table));
}

void SimpleperfSymbols::read_second_form(std::string_view message) {
  std::string path;
  std::uint32_t type = kernel_image;
  std::uint64_t lowest_address = 0;
  std::uint64_t offset = 0;
  Table table;
  for (protozero::pbf_reader file(message.data(), message.size()); file.next();) {
    switch (file.tag_and_type()) {
      case nested(1):
        path = file.get_string();
        break;
      case varint(2):
        type = file.get_uint32();
        break;
      case varint(3):
        lowest_address = file.get_uint64();
        break;
      case nested(4): {
        auto& symbol = table.symbols.emplace_back();
        for (auto fields = file.get_message(); fields.next();) {
          switch (fields.tag_and_type()) {
            case varint(1):
              symbol.address = fields.get_uint64();
              break;
            case varint(2):
              symbol.length = fields.get_uint32();
              break;
            case nested(3):
              symbol.name = fields.get_string();
              break;
            default:
              fields.skip();
          }
        }
        break;
      }
      case nested(6):
      case nested(7):
        if (auto fields = file.get_message(); fields.next(1, protozero::pbf_wire_type::varint))
          offset = fields.get_uint64();
        break;
      default:
        file.skip();
    }
  }
  if (has_offset(type)) table.bias = lowest_address - offset;
  tables_[path] = std::make_shared<Table>(std::move(table));
}

std::unique_ptr<symbols::Binary> SimpleperfSymbols::find(std::string_view path) const {
  const auto found = tables_.find(path);
  if (found == tables_.end() || found->second->symbols.empty()) return nullptr;
  return std::make_unique<symbols::ListedSymbols>(
      [table = found->second](symbols::ListedSymbols::Content& content) {
        content.path = "the recording";
        for (const auto& [address, length, name] : table->symbols)
          content.add_function(address - table->bias, length, name);
      });
}

}  // namespace perfhost::sources
