#include "engine/perfdata/file_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>

#include "engine/perfdata/feature_index.hpp"

namespace perfhost::perfdata {
namespace {

using kernel::ByteOrder;
using kernel::ByteReader;
using kernel::MalformedData;
using FeatureSet = std::bitset<feature_bit_count>;

Section read_section(ByteReader& reader) { return {reader.u64(), reader.u64()}; }

// The bitmap is an array of the writer's `long`, whose width shows only in a big-endian file.
FeatureSet read_feature_set(std::string_view bitmap, ByteOrder order) {
  const auto read_as = [&]<typename Word>(Word) {
    FeatureSet set;
    for (std::size_t bit = 0; bit < set.size(); ++bit) {
      const std::size_t width = 8 * sizeof(Word);
      const auto word = kernel::load<Word>(bitmap.data() + bit / width * sizeof(Word), order);
      set[bit] = ((word >> (bit % width)) & 1U) != 0;
    }
    return set;
  };
  const auto wide = read_as(std::uint64_t{});
  const auto narrow = read_as(std::uint32_t{});
  const auto host_name = static_cast<std::size_t>(Feature::host_name);
  return !wide[host_name] && narrow[host_name] ? narrow : wide;
}

class HeaderReader {
 public:
  explicit HeaderReader(Input& input) : input_(input) {}

  FileHeader read() {
    const std::uint64_t header_size = identify();
    if (header_size == pipe_header_size) {
      metadata_.is_pipe_format = true;
      metadata_.data.offset = pipe_header_size;
      return {std::move(metadata_), {}};
    }
    try {
      read_fixed_header(header_size);
    } catch (const MalformedData& error) {
      throw std::runtime_error(
          fmt::format("{} is damaged at offset {}, before its first sample: {}", input_.name,
                      position_, error.what()));
    }
    std::optional<Damage> damage;
    try {
      // A recorder that was killed wrote neither the size of the data nor any feature.
      if (metadata_.data.size != 0) read_features();
    } catch (const MalformedData& error) {
      damage = Damage{position_, std::string("in the feature sections, ") + error.what()};
    }
    if (damage || metadata_.data.size == 0) read_early_features();
    return {std::move(metadata_), damage};
  }

 private:
  // Settles the version and byte order, and returns the size of the header.
  std::uint64_t identify() {
    const auto start = input_.peek(pipe_header_size);
    if (start.empty()) throw std::runtime_error(input_.name + " is empty");
    for (const auto order : {ByteOrder::native, ByteOrder::swapped}) {
      if (start.size() < pipe_header_size) break;
      ByteReader reader(start, order);
      const bool is_second_version = reader.u64() == magic;
      const std::uint64_t size = reader.u64();
      if (is_second_version || (start.starts_with(first_version_magic) && size <= UINT16_MAX)) {
        metadata_.order = order;
        metadata_.version = is_second_version ? 2 : 1;
        if (size != pipe_header_size && !input_.seekable) input_.make_seekable(start);
        return size;
      }
    }
    throw std::runtime_error(input_.name + (start.starts_with("PERFILE2")
                                                ? " is truncated inside its header"
                                                : " is not a perf.data recording"));
  }

  std::string fetch(Section section) {
    position_ = std::min(section.offset, input_.size);
    if (section.offset > input_.size || section.size > input_.size - section.offset) {
      throw MalformedData("the file is truncated, or a section lies outside it");
    }
    if (section.size > largest_section) throw MalformedData("a section is over 256 MiB");
    std::string bytes(section.size, '\0');
    bytes.resize(input_.file.read_at(bytes, section.offset));
    return bytes;
  }

  void read_fixed_header(std::uint64_t header_size) {
    if (header_size < featureless_header_size) throw MalformedData("the header is too short");
    const auto bytes = fetch({0, std::min(header_size, file_header_size)});
    ByteReader reader(bytes, metadata_.order);
    reader.bytes(pipe_header_size);
    const std::uint64_t entry_size = reader.u64();
    const auto entries = read_section(reader);
    metadata_.data = read_section(reader);
    read_section(reader);  // Names of event types, which the attributes tell as well.
    if (header_size >= file_header_size) {
      features_ = read_feature_set(reader.bytes(feature_bit_count / 8), metadata_.order);
    }
    if (metadata_.data.offset < header_size || metadata_.data.offset > input_.size) {
      position_ = std::min(metadata_.data.offset, input_.size);
      throw MalformedData("the file is truncated, or its data lies outside it");
    }
    if (features_[static_cast<std::size_t>(Feature::directory_format)] && input_.folder.empty()) {
      throw std::runtime_error(input_.name + " is only a part of a recording: give its folder");
    }
    read_events(entries, entry_size);
  }

  void read_events(Section entries, std::uint64_t entry_size) {
    if (entry_size < PERF_ATTR_SIZE_VER0 + sizeof(Section) || entries.size < entry_size) {
      throw MalformedData("it describes no event");
    }
    const auto bytes = fetch(entries);
    end_of_events_ = entries.offset + entries.size;
    std::uint64_t id_bytes = 0;
    for (ByteReader reader(bytes, metadata_.order); reader.rest().size() >= entry_size;) {
      const auto attributes = reader.bytes(entry_size - sizeof(Section));
      const auto ids = fetch(read_section(reader));
      id_bytes += ids.size();
      if (id_bytes > input_.size) throw MalformedData("its event ids overlap");
      metadata_.add_event(attributes, {ids.data(), ids.size() / 8, metadata_.order});
    }
  }

  void read_features() {
    const auto& data = metadata_.data;
    const auto index = fetch({data.offset + data.size, features_.count() * sizeof(Section)});
    ByteReader reader(index, metadata_.order);
    for (std::uint32_t bit = 0; bit < features_.size(); ++bit) {
      if (!features_[bit]) continue;
      const auto section = read_section(reader);
      const auto feature = static_cast<Feature>(bit);
      if (feature <= Feature::last_known) metadata_.add_feature(feature, fetch(section));
    }
  }

  void read_early_features() try {
    if (end_of_events_ >= metadata_.data.offset) return;
    const auto block = fetch({end_of_events_, metadata_.data.offset - end_of_events_});
    ByteReader reader(block, metadata_.order);
    if (reader.bytes(early_features_magic.size()) != early_features_magic) return;
    while (reader.rest().size() >= 8) {
      const auto feature = static_cast<Feature>(reader.u32());
      const auto content = reader.bytes(reader.u32());
      if (feature <= Feature::last_known && !metadata_.features.contains(feature))
        metadata_.add_feature(feature, std::string(content));
    }
  } catch (const MalformedData&) {
    return;  // The file is reported as damaged in any case.
  }

  Input& input_;
  Metadata metadata_;
  FeatureSet features_;
  std::uint64_t end_of_events_ = 0;
  std::uint64_t position_ = 0;  // Of the last fetch, for messages.
};

}  // namespace

std::map<Feature, Section> read_feature_index(const Input& input, const Metadata& metadata) {
  const auto fetch = [&](std::uint64_t offset, std::size_t size) {
    std::string bytes(size, '\0');
    bytes.resize(offset < input.size ? input.file.read_at(bytes, offset) : 0);
    return bytes;
  };
  if (metadata.is_pipe_format || metadata.data.size == 0) return {};
  const auto header = fetch(0, file_header_size);
  if (header.size() < file_header_size ||
      kernel::load<std::uint64_t>(header.data() + 8, metadata.order) < file_header_size) {
    return {};
  }
  const auto features = read_feature_set(header.substr(featureless_header_size), metadata.order);
  const auto entries =
      fetch(metadata.data.offset + metadata.data.size, features.count() * sizeof(Section));
  ByteReader reader(entries, metadata.order);
  std::map<Feature, Section> index;
  for (std::uint32_t bit = 0; bit < features.size(); ++bit) {
    if (!features[bit] || reader.rest().size() < sizeof(Section)) continue;
    const auto section = read_section(reader);
    if (section.offset <= input.size && section.size <= input.size - section.offset) {
      index[static_cast<Feature>(bit)] = section;
    }
  }
  return index;
}

FileHeader read_file_header(Input& input) { return HeaderReader(input).read(); }

}  // namespace perfhost::perfdata
