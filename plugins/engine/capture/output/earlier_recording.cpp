#include "engine/capture/output/earlier_recording.hpp"

#include <fmt/format.h>

#include <cstring>
#include <perfhost/plugin.hpp>

#include "engine/events/attribute_text.hpp"
#include "engine/perfdata/feature_update.hpp"
#include "engine/perfdata/file_header.hpp"

namespace perfhost::capture {
namespace {

using perfdata::Feature;

std::string describe_difference(const perf_event_attr& before, const perf_event_attr& now) {
  std::map<std::string_view, std::pair<std::string, std::string>> values;
  for (const auto& [name, value] : events::describe_attributes(before)) values[name].first = value;
  for (const auto& [name, value] : events::describe_attributes(now)) values[name].second = value;
  const auto shown = [](const std::string& value) { return value.empty() ? "0" : value; };
  for (const auto& [name, both] : values) {
    if (both.first != both.second)
      return fmt::format("{} was {} and is now {}", name, shown(both.first), shown(both.second));
  }
  return "its attributes differ";
}

}  // namespace

EarlierRecording::EarlierRecording(const kernel::Machine& machine, const std::string& path,
                                   std::span<const events::Event> events)
    : input_(perfdata::Input::open(path, false)) {
  std::string conflict;
  try {
    auto header = perfdata::read_file_header(input_);
    metadata_ = std::move(header.metadata);
    conflict = header.damage ? "it is damaged" : find_conflict(machine, events);
  } catch (const std::runtime_error& error) {
    conflict = error.what();
  }
  if (!conflict.empty()) throw Error(fmt::format("incompatible append to {}: {}", path, conflict));
}

bool EarlierRecording::has_kernel_clock(const std::string& path) try {
  if (!kernel::open_regular_file(path)) return false;
  auto input = perfdata::Input::open(path, false);
  const auto events = perfdata::read_file_header(input).metadata.events;
  return !events.empty() && !events.front().attributes.use_clockid;
} catch (const std::runtime_error&) {
  return false;  // The constructor says what is wrong with it.
}

std::string EarlierRecording::find_conflict(const kernel::Machine& machine,
                                            std::span<const events::Event> events) const {
  if (metadata_.is_pipe_format) return "it is in the pipe format";
  if (metadata_.data.size == 0) return "it was never finished";
  if (metadata_.features.contains(Feature::compression)) return "it is compressed";
  if (metadata_.order != kernel::ByteOrder::native ||
      metadata_.feature_text(Feature::os_release) != machine.release()) {
    return "it was made under another kernel";
  }
  const auto& earlier = metadata_.events;
  if (earlier.size() != events.size())
    return fmt::format("it has {} events, not {}", earlier.size(), events.size());
  std::map<std::uint64_t, std::size_t> owners;
  for (std::size_t index = 0; index < events.size(); ++index) {
    // The size is that of the headers that the recorder was built with.
    auto attributes = earlier[index].attributes;
    attributes.size = events[index].attributes.size;
    if (std::memcmp(&attributes, &events[index].attributes, sizeof attributes) != 0) {
      return "in " + events[index].name + ", " +
             describe_difference(earlier[index].attributes, events[index].attributes);
    }
    for (const auto* ids : {&earlier[index].ids, &events[index].ids}) {
      for (const std::uint64_t id : *ids) {
        // The kernel counts them from its boot.
        if (owners.try_emplace(id, index).first->second != index)
          return "an event id has come up again: try once more";
      }
    }
  }
  return {};
}

std::vector<events::Event> EarlierRecording::merge(std::vector<events::Event> events) const {
  for (std::size_t index = 0; index < events.size(); ++index) {
    const auto& ids = metadata_.events[index].ids;
    events[index].ids.insert(events[index].ids.begin(), ids.begin(), ids.end());
  }
  return events;
}

std::optional<std::string> EarlierRecording::feature(Feature which) const {
  return perfdata::read_feature(input_, metadata_, which);
}

void EarlierRecording::copy_data(const std::function<void(std::string_view)>& write) const {
  std::string piece;
  for (auto [offset, left] = metadata_.data; left != 0;
       offset += piece.size(), left -= piece.size()) {
    piece.resize(std::min<std::uint64_t>(left, 1 << 20));
    if (input_.file.read_at(piece, offset) != piece.size())
      throw Error(input_.name + " is truncated");
    write(piece);
  }
}

}  // namespace perfhost::capture
