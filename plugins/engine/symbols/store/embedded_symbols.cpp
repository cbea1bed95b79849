#include "engine/symbols/store/embedded_symbols.hpp"

#include <algorithm>
#include <protozero/pbf_message.hpp>

#include "engine/symbols/store/embedded_format.hpp"
#include "engine/symbols/store/zstd_frames.hpp"

namespace perfhost::embedded {
namespace {

using protozero::tag_and_type;
constexpr auto number = protozero::pbf_wire_type::varint;
constexpr auto delimited = protozero::pbf_wire_type::length_delimited;

std::string unpack(std::string_view section) {
  if (!section.starts_with(magic) || section.size() == magic.size())
    throw std::runtime_error("they are damaged");
  if (section[magic.size()] != version) throw std::runtime_error("they need a newer perfhost");
  section.remove_prefix(magic.size() + 1);
  return inflate_frame(section, largest_message);
}

}  // namespace

const Place* File::find(std::uint64_t address) const {
  const auto place = std::ranges::lower_bound(places, address, {}, &Place::address);
  return place != places.end() && place->address == address ? &*place : nullptr;
}

std::optional<symbols::Function> File::function_at(std::uint64_t address) {
  const auto* place = find(address);
  if (place == nullptr || place->function.size == 0) return std::nullopt;
  return symbols::Function{place->function.start, place->function.size, {&place->function, 1}};
}

std::optional<symbols::Function> File::nameless_function_at(std::uint64_t address) {
  const auto* place = find(address);
  if (place == nullptr || place->nameless_length == 0) return std::nullopt;
  return symbols::Function{address - place->nameless_offset, place->nameless_length};
}

std::vector<std::string_view> File::inlined_calls_at(std::uint64_t address) {
  std::vector<std::string_view> calls;
  const auto* place = find(address);
  for (std::size_t call = 0; place != nullptr && call + 1 < place->frames.size(); ++call) {
    calls.push_back(place->frames[call].inlined_function);
  }
  return calls;
}

symbols::SourceLine File::call_site(std::uint64_t address, std::size_t call) {
  const auto* place = find(address);
  return place != nullptr ? place->frames.at(call + 1).line : symbols::SourceLine();
}

symbols::SourceLine File::line_at(std::uint64_t address) {
  const auto* place = find(address);
  return place != nullptr && !place->frames.empty() ? place->frames.front().line
                                                    : symbols::SourceLine();
}

Symbols::Symbols(std::string_view section) : message_(unpack(section)) {
  try {
    for (protozero::pbf_message<SectionField> fields(message_); fields.next();) {
      if (fields.tag_and_type() == tag_and_type(SectionField::text, delimited)) {
        texts_.push_back(store_.keep(view_of(fields.get_view())));
      } else if (fields.tag_and_type() == tag_and_type(SectionField::file, delimited)) {
        read_file(view_of(fields.get_view()));
      } else {
        fields.skip();
      }
    }
  } catch (const std::exception&) {
    throw std::runtime_error("they are damaged");
  }
}

void Symbols::read_file(std::string_view message) {
  protozero::pbf_message<FileField> fields(message.data(), message.size());
  if (!fields.next(FileField::identity, delimited)) return;
  auto& file = files_[view_of(fields.get_view())];
  while (fields.next()) {
    if (fields.tag_and_type() == tag_and_type(FileField::place, delimited)) {
      auto place = read_place(view_of(fields.get_view()));
      if (!file.places.empty() && place.address <= file.places.back().address)
        throw std::runtime_error("out of order");
      file.places.push_back(std::move(place));
    } else if (fields.tag_and_type() == tag_and_type(FileField::jit_dump, delimited)) {
      file.jit_dump = view_of(fields.get_view());
    } else {
      fields.skip();
    }
  }
}

Place Symbols::read_place(std::string_view message) const {
  constexpr std::size_t most_frames = 1000;
  Place place;
  std::uint64_t offset = 0;
  for (protozero::pbf_message<PlaceField> fields(message.data(), message.size()); fields.next();) {
    switch (fields.tag_and_type()) {
      case tag_and_type(PlaceField::address, number):
        place.address = fields.get_uint64();
        break;
      case tag_and_type(PlaceField::function_name, number):
        place.function.name = texts_.at(fields.get_uint32()).data();
        break;
      case tag_and_type(PlaceField::function_offset, number):
        offset = fields.get_uint64();
        break;
      case tag_and_type(PlaceField::function_length, number):
        place.function.size = fields.get_uint32();
        break;
      case tag_and_type(PlaceField::frames, delimited): {
        const auto packed = fields.get_packed_uint32();
        const std::vector<std::uint32_t> values(packed.begin(), packed.end());
        for (std::size_t at = 0; at + 2 < values.size() && place.frames.size() <= most_frames;
             at += 3) {
          place.frames.push_back(
              {texts_.at(values[at]), {texts_.at(values[at + 1]), values[at + 2]}});
        }
        break;
      }
      case tag_and_type(PlaceField::rule, number):
        place.rule = texts_.at(fields.get_uint32());
        break;
      case tag_and_type(PlaceField::nameless_offset, number):
        place.nameless_offset = fields.get_uint32();
        break;
      case tag_and_type(PlaceField::nameless_length, number):
        place.nameless_length = fields.get_uint32();
        break;
      default:
        fields.skip();
    }
  }
  place.function.start = place.address - offset;
  return place;
}

File* Symbols::find(std::string_view identity) {
  const auto found = files_.find(identity);
  return found != files_.end() ? &found->second : nullptr;
}

}  // namespace perfhost::embedded
