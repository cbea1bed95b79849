#include "engine/dump/header_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <ctime>

#include "engine/dump/topology_text.hpp"
#include "engine/events/attribute_text.hpp"
#include "support/printable.hpp"

namespace perfhost::dump {

using namespace perfdata;

namespace {

using kernel::ByteReader;

std::string local_time(std::time_t time) {
  std::tm parts{};
  localtime_r(&time, &parts);
  std::array<char, 64> text{};
  std::strftime(text.data(), text.size(), "%a %b %e %H:%M:%S %Y", &parts);
  return text.data();
}

// A count, and then that many items.
std::string joined(ByteReader& reader, std::string_view separator, auto read_item) {
  std::vector<std::string> items;
  for (std::uint32_t left = reader.u32(); left != 0; --left) items.emplace_back(read_item());
  return fmt::to_string(fmt::join(items, separator));
}

std::string describe_events(const Metadata& metadata) {
  std::string text;
  for (const auto& event : metadata.events) {
    if (event.is_decoded) continue;
    text += fmt::format("event : name = {}, ", event.name);
    if (!event.ids.empty()) text += fmt::format(", id = {{ {} }}", fmt::join(event.ids, ", "));
    for (const auto& field : events::describe_attributes(event.attributes)) {
      text += fmt::format(", {} = {}", field.name, field.value);
    }
    text += '\n';
  }
  return text;
}

std::string describe_groups(ByteReader& reader, const Metadata& metadata) {
  return joined(reader, "", [&] {
    const auto name = reader.counted_text();
    const std::size_t leader = reader.u32();
    const std::size_t end = std::min(leader + reader.u32(), metadata.events.size());
    std::vector<std::string_view> members;
    for (std::size_t index = leader; index < end; ++index) {
      members.emplace_back(metadata.events[index].name);
    }
    return fmt::format("group: {}{{{}}}\n", name == "{anon_group}" ? "" : name,
                       fmt::join(members, ","));
  });
}

std::string describe_sample_times(ByteReader& reader) {
  const auto seconds = [](std::uint64_t time) {
    return fmt::format("{}.{:06}", time / 1'000'000'000, time % 1'000'000'000 / 1000);
  };
  const std::uint64_t first = reader.u64();
  const std::uint64_t last = reader.u64();
  return fmt::format(
      "time of first sample : {}\ntime of last sample : {}\nsample duration : {:10.3f} ms\n",
      seconds(first), seconds(last), static_cast<double>(last - first) / 1e6);
}

std::string read_capabilities(ByteReader& reader) {
  return joined(reader, ", ", [&] {
    const auto name = reader.counted_text();
    return fmt::format("{}={}", name, reader.counted_text());
  });
}

std::string describe_feature(Feature feature, ByteReader reader, const Metadata& metadata) {
  const auto text = [&](std::string_view label) {
    return fmt::format("{} : {}\n", label, reader.counted_text());
  };
  switch (feature) {
    case Feature::host_name:
      return text("hostname");
    case Feature::os_release:
      return text("os release");
    case Feature::tool_version:
      return text("perf version");
    case Feature::architecture:
      return text("arch");
    case Feature::cpu_description:
      return text("cpudesc");
    case Feature::cpu_id:
      return text("cpuid");
    case Feature::cpu_counts: {
      const std::uint32_t available = reader.u32();
      return fmt::format("nrcpus online : {}\nnrcpus avail : {}\n", reader.u32(), available);
    }
    case Feature::total_memory:
      return fmt::format("total memory : {} kB\n", reader.u64());
    case Feature::command_line:
      return "cmdline : " + printable(joined(reader, " ", [&] { return reader.counted_text(); })) +
             " \n";
    case Feature::event_descriptions:
      return describe_events(metadata);
    case Feature::branch_stack:
      return "contains samples with branch stack\n";
    case Feature::pmu_mappings:
      return "pmu mappings: " +
             joined(reader, ", ",
                    [&] {
                      const std::uint32_t type = reader.u32();
                      return fmt::format("{} = {}", reader.counted_text(), type);
                    }) +
             '\n';
    case Feature::groups:
      return describe_groups(reader, metadata);
    case Feature::auxtrace:
      return "contains AUX area data (e.g. instruction trace)\n";
    case Feature::stat:
      return "contains stat data\n";
    case Feature::sample_times:
      return describe_sample_times(reader);
    case Feature::compression: {
      reader.bytes(8);  // A version, and the method, which is always zstd.
      const std::uint32_t level = reader.u32();
      return fmt::format("compressed : Zstd, level = {}, ratio = {}\n", level, reader.u32());
    }
    case Feature::cpu_pmu_capabilities:
      return "cpu pmu capabilities: " + read_capabilities(reader) + '\n';
    case Feature::pmu_capabilities:
      return joined(reader, "", [&] {
        const auto capabilities = read_capabilities(reader);
        return fmt::format("{} pmu capabilities: {}\n", reader.counted_text(), capabilities);
      });
    default:
      return {};
  }
}

}  // namespace

std::string describe_header(const Input& input, const Metadata& metadata, bool with_topology) {
  std::string text = "========\n";
  if (input.modified.tv_sec != 0) {
    text += fmt::format("captured on    : {}\n", local_time(input.modified.tv_sec));
  }
  text += fmt::format("header version : {}\n", metadata.version - 1);
  if (!metadata.is_pipe_format) {
    const auto& data = metadata.data;
    text += fmt::format("data offset    : {}\ndata size      : {}\nfeat offset    : {}\n",
                        data.offset, data.size, data.offset + data.size);
  }
  for (const auto& [feature, content] : metadata.features) {
    try {
      text += describe_feature(feature, {content, metadata.order}, metadata);
      if (with_topology) text += describe_topology(feature, metadata);
    } catch (const kernel::MalformedData&) {
      text += fmt::format("feature {} is damaged\n", static_cast<std::uint32_t>(feature));
    }
  }
  if (!metadata.features.contains(Feature::event_descriptions)) text += describe_events(metadata);
  return text + "========\n\n";
}

}  // namespace perfhost::dump
