#include "engine/symbols/store/section_writer.hpp"

#include <protozero/pbf_builder.hpp>

#include "engine/symbols/store/embedded_format.hpp"
#include "engine/symbols/store/zstd_frames.hpp"

namespace perfhost::embedded {

// A text precedes the first file that uses it.
std::uint32_t SectionWriter::text(std::string_view value) {
  const auto [known, is_new] = texts_.try_emplace(std::string(value), texts_.size());
  if (is_new)
    protozero::pbf_builder<SectionField>(message_).add_bytes(SectionField::text, known->first);
  return known->second;
}

std::string SectionWriter::encode(const Place& place) {
  std::vector<std::uint32_t> frames;
  for (const auto& [function, line] : place.frames) {
    frames.insert(frames.end(), {text(function), text(line.path), line.line});
  }
  std::string message;
  protozero::pbf_builder<PlaceField> fields(message);
  fields.add_uint64(PlaceField::address, place.address);
  if (place.function.size != 0) {
    fields.add_uint32(PlaceField::function_name, text(place.function.name));
    fields.add_uint64(PlaceField::function_offset, place.address - place.function.start);
    fields.add_uint32(PlaceField::function_length, place.function.size);
  }
  fields.add_packed_uint32(PlaceField::frames, frames.begin(), frames.end());
  if (!place.rule.empty()) fields.add_uint32(PlaceField::rule, text(place.rule));
  if (place.nameless_length != 0) {
    fields.add_uint32(PlaceField::nameless_offset, place.nameless_offset);
    fields.add_uint32(PlaceField::nameless_length, place.nameless_length);
  }
  return message;
}

void SectionWriter::add_file(std::string_view identity, std::span<const Place> places,
                             std::string_view jit_dump) {
  std::string message;
  protozero::pbf_builder<FileField> fields(message);
  fields.add_bytes(FileField::identity, identity.data(), identity.size());
  for (const auto& place : places) fields.add_message(FileField::place, encode(place));
  if (!jit_dump.empty()) fields.add_bytes(FileField::jit_dump, jit_dump.data(), jit_dump.size());
  protozero::pbf_builder<SectionField>(message_).add_message(SectionField::file, message);
}

std::string SectionWriter::finish() const {
  if (message_.size() > largest_message) throw std::runtime_error("its symbols are over 256 MiB");
  return std::string(magic) + version + deflate_frame(message_, 3);
}

}  // namespace perfhost::embedded
