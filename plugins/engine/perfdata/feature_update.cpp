#include "engine/perfdata/feature_update.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <system_error>

#include "engine/perfdata/feature_index.hpp"
#include "engine/perfdata/file_header.hpp"

namespace perfhost::perfdata {
namespace {

std::string content_of(const Input& input, Section section) {
  std::string bytes(section.size, '\0');
  bytes.resize(input.file.read_at(bytes, section.offset));
  return bytes;
}

std::string in_order(std::span<const std::uint64_t> words, kernel::ByteOrder order) {
  kernel::ByteWriter bytes;
  for (const std::uint64_t& word : words) {
    bytes.u64(kernel::load<std::uint64_t>(reinterpret_cast<const char*>(&word), order));
  }
  return bytes.bytes();
}

int count_bits(std::string_view bytes) {
  int count = 0;
  for (const char byte : bytes) count += std::popcount(static_cast<unsigned char>(byte));
  return count;
}

}  // namespace

std::optional<std::string> read_feature(const Input& input, const Metadata& metadata,
                                        Feature feature) {
  const auto index = read_feature_index(input, metadata);
  const auto found = index.find(feature);
  if (found == index.end() || found->second.size > largest_section) return std::nullopt;
  return content_of(input, found->second);
}

void update_feature(const Input& input, const Metadata& metadata, Feature feature,
                    std::string_view content) {
  if (read_feature(input, metadata, feature) == content) return;
  auto index = read_feature_index(input, metadata);
  const auto header = content_of(input, {0, file_header_size});
  const std::uint64_t index_offset = metadata.data.offset + metadata.data.size;
  if (header.size() < file_header_size || index_offset < metadata.data.offset ||
      index_offset > input.size ||
      kernel::load<std::uint64_t>(header.data() + 8, metadata.order) < file_header_size ||
      count_bits(header.substr(featureless_header_size)) != std::ssize(index)) {
    throw std::runtime_error(input.name +
                             " is damaged or very old: first copy it with `perfhost inject`");
  }
  const auto own_path = "/proc/self/fd/" + std::to_string(input.file.get());
  const kernel::FileDescriptor file(open(own_path.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file) kernel::throw_errno("cannot change " + input.name);

  // All that is new goes at the end, with what the longer index would overwrite.
  index.erase(feature);
  const std::uint64_t index_end = index_offset + (index.size() + 1) * sizeof(Section);
  const std::uint64_t tail_offset = std::max(input.size, index_end);
  std::string tail;
  for (auto& [other, section] : index) {
    if (section.offset >= index_end || section.offset + section.size <= index_offset) continue;
    const auto moved = content_of(input, section);
    section.offset = tail_offset + tail.size();
    tail += moved;
  }
  index[feature] = {tail_offset + tail.size(), content.size()};
  std::vector<std::uint64_t> entries;
  std::array<std::uint64_t, feature_bit_count / 64> bitmap{};
  for (const auto& [each, section] : index) {
    entries.insert(entries.end(), {section.offset, section.size});
    const auto bit = static_cast<std::size_t>(each);
    bitmap.at(bit / 64) |= std::uint64_t{1} << (bit % 64);
  }
  // Its date tells which files have changed since the recording.
  const std::array<timespec, 2> times = {{{0, UTIME_OMIT}, input.modified}};
  bool is_appended = false;
  try {
    file.write_at(tail.append(content), tail_offset);
    is_appended = true;
    file.write_at(in_order(entries, metadata.order), index_offset);
    file.write_at(in_order(bitmap, metadata.order), featureless_header_size);
  } catch (const std::system_error& error) {
    if (!is_appended && ftruncate(file.get(), static_cast<off_t>(input.size)) == 0)
      futimens(file.get(), times.data());
    throw std::system_error(error.code(), "cannot change " + input.name);
  }
  futimens(file.get(), times.data());
}

}  // namespace perfhost::perfdata
