#include "engine/perfdata/metadata.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "engine/events/generic_events.hpp"
#include "system/machine.hpp"

namespace perfhost::perfdata {
namespace {

using kernel::ByteOrder;
using kernel::ByteReader;

constexpr std::size_t most_events = 1 << 16;

char reverse_bits(char byte) {
  unsigned reversed = 0;
  for (int bit = 0; bit < 8; ++bit) {
    reversed |= ((static_cast<unsigned char>(byte) >> bit) & 1U) << (7 - bit);
  }
  return static_cast<char>(reversed);
}

void swap_attributes(std::span<char> bytes) {
  // The widths of the fields in order. 0 is the word of flags, whose bits compilers of the two
  // byte orders lay out from opposite ends of each byte.
  constexpr std::array widths = {4, 4, 8, 8, 8, 8, 0, 4, 4, 8, 8, 8, 8, 4, 4, 8, 4, 2, 2, 4, 4, 8};
  auto field = bytes.begin();
  for (const int width : widths) {
    if (width == 0) std::transform(field, field + 8, field, reverse_bits);
    std::reverse(field, field + width);
    field += width == 0 ? 8 : width;
  }
}

void read_event_names(ByteReader reader, std::vector<Event>& events) {
  const std::uint32_t count = reader.u32();
  const std::uint32_t attributes_size = reader.u32();
  for (std::uint32_t index = 0; index < count; ++index) {
    reader.bytes(attributes_size);
    const std::uint32_t id_count = reader.u32();
    const auto name = reader.counted_text();
    const auto ids = reader.words(id_count);
    // The descriptions are nearly always in the order of the events.
    const auto has_first_id = [&](const Event& event) {
      return ids.size() == 0 || (!event.ids.empty() && event.ids.front() == ids[0]);
    };
    const auto event = index < events.size() && has_first_id(events[index])
                           ? events.begin() + index
                           : std::ranges::find_if(events, has_first_id);
    if (event != events.end() && !name.empty()) event->name = name;
  }
}

}  // namespace

perf_event_attr read_attributes(std::string_view bytes, ByteOrder order) {
  if (bytes.size() < PERF_ATTR_SIZE_VER0) throw kernel::MalformedData("an event is too short");
  std::array<char, std::max<std::size_t>(sizeof(perf_event_attr), PERF_ATTR_SIZE_VER7)> copy{};
  bytes.copy(copy.data(), copy.size());
  if (order == ByteOrder::swapped) swap_attributes(copy);
  perf_event_attr attributes;
  std::memcpy(&attributes, copy.data(), sizeof(attributes));
  return attributes;
}

std::optional<ByteReader> Metadata::feature(Feature which) const {
  const auto found = features.find(which);
  if (found == features.end()) return std::nullopt;
  return ByteReader(found->second, order);
}

std::string Metadata::feature_text(Feature which) const {
  auto reader = feature(which);
  if (!reader || reader->rest().size() < 4) return {};
  reader->u32();
  return std::string(reader->trailing_text());
}

std::string Metadata::architecture() const {
  const auto recorded = feature_text(Feature::architecture);
  return recorded.empty() ? std::string(kernel::Machine::architecture()) : recorded;
}

std::string_view Metadata::build_id_of(std::string_view path) const {
  const auto found = build_ids.find(path);
  return found != build_ids.end() ? std::string_view(found->second) : std::string_view();
}

void Metadata::add_feature(Feature which, std::string content) {
  ByteReader reader(features[which] = std::move(content), order);
  if (which == Feature::event_descriptions) read_event_names(reader, events);
  while (which == Feature::build_ids && reader.rest().size() >= kernel::record_header_size) {
    const kernel::Record record(reader.rest().data(), order);
    if (record.size() < kernel::record_header_size) throw kernel::MalformedData("a bad build id");
    reader.bytes(record.size());
    add_build_id(record);
  }
}

void Metadata::add_build_id(kernel::Record record) {
  auto body = record.body();
  body.i32();  // Which guest, or -1 for the host.
  const auto field = body.bytes(24);
  const std::size_t length =
      (record.misc() & build_id_has_size) != 0 ? static_cast<unsigned char>(field[20]) : 20;
  const auto path = body.trailing_text();
  // A guest's other files may have the paths of the host's.
  if (record.mode() >= PERF_RECORD_MISC_GUEST_KERNEL && !path.starts_with("[guest.")) return;
  const auto id = field.substr(0, std::min<std::size_t>(length, 20));
  build_ids[std::string(path)] = id;
  // A perf that found the kernel's ELF file lists it under that path.
  if (record.mode() == PERF_RECORD_MISC_KERNEL && path.find("vmlinu") != std::string_view::npos) {
    build_ids.emplace(kernel::kernel_name, id);
  }
}

void Metadata::add_event(std::string_view attributes, kernel::Words ids) {
  if (events.size() == most_events) throw kernel::MalformedData("there are over 65536 events");
  Event event{.attributes = read_attributes(attributes, order)};
  for (std::size_t index = 0; index < ids.size(); ++index) event.ids.push_back(ids[index]);
  event.name = events::name_from_attributes(event.attributes);
  events.push_back(std::move(event));
}

}  // namespace perfhost::perfdata
