#include "support/content_ids.hpp"

#include <endian.h>

namespace perfhost {

ContentHash& ContentHash::add(std::string_view text) {
  add(text.size());
  for (std::size_t start = 0; start < text.size(); start += sizeof(std::uint64_t)) {
    std::uint64_t word = 0;
    text.copy(reinterpret_cast<char*>(&word), sizeof(word), start);
    add(le64toh(word));
  }
  return *this;
}

std::uint64_t content_id(const StoredFrame& frame) {
  ContentHash hash;
  hash.add(frame.function).add(frame.parameters).add(frame.declared_in);
  hash.add(frame.source).add(frame.line).add(frame.file).add(frame.build_id).add(frame.address);
  return hash.add(frame.file_kind).add(frame.mode).add(frame.flags).value();
}

std::uint64_t content_id(const Series& series) {
  ContentHash hash;
  hash.add(series.event).add(series.unit);
  for (const auto& [name, value] : series.labels) {
    if (!value.empty()) hash.add(name).add(value);
  }
  return hash.value();
}

std::uint64_t content_id(const Window& window) {
  const ContentIds ids(window.profile);
  std::uint64_t of_sums = 0;
  for (const auto& sum : window.profile.sums) {
    ContentHash hash;
    hash.add(ids.series[sum.series]).add(ids.stacks[sum.stack]);
    of_sums += hash.add(sum.samples).add(sum.period).value();
  }
  return ContentHash().add(window.start).add(window.end).add(of_sums).value();
}

ContentIds::ContentIds(const StoredProfile& profile) {
  for (const auto& frame : profile.frames) frames.push_back(content_id(frame));
  for (const auto& each : profile.series) series.push_back(content_id(each));
  for (std::uint32_t index = 0; index < profile.stack_count(); ++index) {
    ContentHash hash;
    hash.add(profile.stack(index).size());
    for (const std::uint32_t frame : profile.stack(index)) hash.add(frames[frame]);
    stacks.push_back(hash.value());
  }
}

}  // namespace perfhost
