#include "engine/capture/output/provenance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "perf/counter.hpp"
#include "perf/ring_buffer.hpp"
#include "system/sysfs.hpp"
#include "system/tracefs.hpp"

namespace perfhost::capture {
namespace {

using events::EventRequest;
using kernel::ByteWriter;
using perfdata::Feature;

std::string encode_groups(std::span<const EventRequest> events) {
  ByteWriter groups;
  std::size_t count = 0;
  for (std::size_t leader = 0, end = 0; leader < events.size(); leader = end) {
    end = events::end_of_group(events, leader);
    if (end - leader < 2) continue;
    const auto& name = events[leader].group_name;
    groups.counted_text(name.empty() ? "{anon_group}" : name).u32(leader).u32(end - leader);
    ++count;
  }
  return count != 0 ? ByteWriter().u32(count).append(groups.bytes()).bytes() : "";
}

using FormatsBySystem = std::map<std::string, std::set<std::string>>;

FormatsBySystem formats_of(const kernel::Tracefs& tracefs, std::span<const EventRequest> events) {
  FormatsBySystem formats;
  for (const auto& event : events) {
    if (event.attributes.type != PERF_TYPE_TRACEPOINT) continue;
    // One that was given by its number could be any.
    const auto name = event.tracepoint.empty() ? "*:*" : event.tracepoint;
    const auto colon = name.find(':');
    for (const auto& each : tracefs.find(name.substr(0, colon), name.substr(colon + 1))) {
      if (tracefs.id_of(each) == event.attributes.config)
        formats[each.system].insert(tracefs.format_of(each));
    }
  }
  return formats;
}

// The layout is that of trace-cmd's files, version 6.
std::string encode_tracing_data(const kernel::Machine& machine,
                                std::span<const EventRequest> events) {
  const kernel::Tracefs tracefs(machine);
  if (!tracefs.problem().empty()) throw Error("cannot record a tracepoint: " + tracefs.problem());
  auto systems = formats_of(tracefs, events);
  ByteWriter data;
  const auto add_name = [&](std::string_view name) { data.append(name).zeros(1); };
  const auto add_formats = [&](const std::set<std::string>& formats) {
    data.u32(formats.size());
    for (const auto& format : formats) data.u64(format.size()).append(format);
  };
  add_name("\027\010Dtracing0.6");
  data.object(std::endian::native == std::endian::big).object(std::uint8_t{sizeof(long)});
  data.u32(kernel::page_size());
  for (const std::string header : {"header_page", "header_event"}) {
    const auto text = kernel::text_of(tracefs.root() + "/events/" + header);
    add_name(header);
    data.u64(text.size()).append(text);
  }
  add_formats(systems["ftrace"]);
  systems.erase("ftrace");
  data.u32(systems.size());
  for (const auto& [system, formats] : systems) {
    add_name(system);
    add_formats(formats);
  }
  const auto strings = kernel::text_of(tracefs.root() + "/printk_formats");
  const auto names = kernel::text_of(tracefs.root() + "/saved_cmdlines");
  // Like perf, leave out the kernel's symbols: a reader finds them by the kernel's build id.
  return data.u32(0).u32(strings.size()).append(strings).u64(names.size()).append(names).bytes();
}

}  // namespace

perfdata::Features describe_recording(const kernel::Machine& machine, const Invocation& invocation,
                                      std::span<const EventRequest> events) {
  auto features = perfdata::describe_machine(machine);
  features[Feature::tool_version] =
      perfdata::encode_text(fmt::format("perfhost {}", invocation.host.version()));
  features[Feature::command_line] = perfdata::encode_text_list(invocation.command_line);
  if (auto groups = encode_groups(events); !groups.empty())
    features[Feature::groups] = std::move(groups);
  if (std::ranges::any_of(
          events, [](const auto& each) { return each.attributes.type == PERF_TYPE_TRACEPOINT; })) {
    features[Feature::tracing_data] = encode_tracing_data(machine, events);
  }
  // It takes a look at thousands of files, and only physical addresses need it.
  if (std::ranges::any_of(events, [](const auto& each) {
        return (each.attributes.sample_type & PERF_SAMPLE_PHYS_ADDR) != 0;
      })) {
    if (auto memory = perfdata::encode_memory_topology(machine); !memory.empty())
      features[Feature::memory_topology] = std::move(memory);
  }
  // perf goes by this alone in choosing to report branches.
  if (std::ranges::any_of(events,
                          [](const auto& each) { return each.attributes.branch_sample_type != 0; }))
    features[Feature::branch_stack] = {};
  if (!events.empty() && events.front().attributes.use_clockid) {
    const int clock = events.front().attributes.clockid;
    constexpr std::uint32_t version = 1;
    features[Feature::clock_reference] = ByteWriter()
                                             .u32(version)
                                             .i32(clock)
                                             .u64(kernel::read_clock(CLOCK_REALTIME))
                                             .u64(kernel::read_clock(clock))
                                             .bytes();
  }
  return features;
}

}  // namespace perfhost::capture
