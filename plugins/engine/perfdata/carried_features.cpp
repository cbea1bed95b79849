#include "engine/perfdata/carried_features.hpp"

#include "engine/perfdata/encoder.hpp"
#include "engine/perfdata/file_header.hpp"

namespace perfhost::perfdata {
namespace {

constexpr std::string_view piece_magic = "PHCARRY1";
constexpr std::size_t largest_piece = 60 << 10;

}  // namespace

std::string carry(Feature feature, std::string_view bytes, kernel::ByteOrder order) {
  std::string records;
  while (!bytes.empty()) {
    const auto piece = bytes.substr(0, largest_piece);
    bytes.remove_prefix(piece.size());
    Encoder body(order);
    body.append(piece_magic).u16(static_cast<std::uint16_t>(feature)).u16(bytes.empty() ? 1 : 0);
    records += body.u32(piece.size()).append(piece).record(event_type_record);
  }
  return records;
}

bool CarriedFeatures::is_piece(kernel::Record record) {
  return record.type() == event_type_record && record.body().rest().starts_with(piece_magic);
}

void CarriedFeatures::accept(kernel::Record record) {
  if (!is_piece(record)) return;
  auto body = record.body();
  body.bytes(piece_magic.size());
  auto& content = features_[Feature{body.u16()}];
  const bool is_last = body.u16() != 0;
  if (content.bytes.append(body.bytes(body.u32())).size() > largest_section)
    throw kernel::MalformedData("a section is over 256 MiB");
  if (is_last) content.whole_size = content.bytes.size();
}

std::string_view CarriedFeatures::content(Feature feature) const {
  const auto found = features_.find(feature);
  if (found == features_.end()) return {};
  return std::string_view(found->second.bytes).substr(0, found->second.whole_size);
}

}  // namespace perfhost::perfdata
