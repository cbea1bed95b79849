#include "engine/perfdata/tracing_data.hpp"

#include <fmt/format.h>

#include <bit>

#include "engine/events/generic_events.hpp"
#include "support/text_scanner.hpp"

namespace perfhost::perfdata {
namespace {

using kernel::ByteOrder;
using kernel::ByteReader;

constexpr std::string_view tracing_magic = "\027\010Dtracing";

std::string_view read_name(ByteReader& reader) {
  const auto name = reader.bytes(reader.rest().find('\0'));
  reader.bytes(1);
  return name;
}

void read_formats(ByteReader& reader, std::string_view system, TracingData& data) {
  for (std::uint32_t left = reader.u32(); left != 0; --left) {
    data.add(system, reader.text(reader.u64()));
  }
}

// The layout is that of trace-cmd's files. It has a byte order of its own.
void read_into(ByteReader reader, TracingData& data) {
  if (reader.bytes(tracing_magic.size()) != tracing_magic) return;
  const bool has_thread_names = read_name(reader) >= "0.6";
  const bool is_big_endian = reader.bytes(1).front() != 0;
  if (is_big_endian != (std::endian::native == std::endian::big)) data.order = ByteOrder::swapped;
  data.long_size = reader.bytes(1).front() == 4 ? 4 : 8;
  reader = ByteReader(reader.rest(), data.order);
  data.page_size = reader.u32();
  // Two headers describe ftrace's buffers, which are not used.
  for (int header = 0; header < 2; ++header) {
    read_name(reader);
    reader.bytes(reader.u64());
  }
  read_formats(reader, "ftrace", data);
  for (std::uint32_t left = reader.u32(); left != 0; --left) {
    const auto system = read_name(reader);
    read_formats(reader, system, data);
  }
  data.kernel_symbols = reader.counted_text();
  data.kernel_strings = reader.counted_text();
  if (has_thread_names) data.thread_names = reader.text(reader.u64());
}

}  // namespace

TracingData read_tracing_data(std::string_view feature) {
  TracingData data;
  try {
    read_into({feature, ByteOrder::native}, data);
  } catch (const kernel::MalformedData&) {
    return data;
  }
  return data;
}

void name_tracepoints(Metadata& metadata) {
  const auto feature = metadata.feature(Feature::tracing_data);
  if (!feature || metadata.feature(Feature::event_descriptions)) return;
  const auto known = read_tracing_data(feature->rest()).tracepoints;
  for (auto& event : metadata.events) {
    const auto found = known.find(event.attributes.config);
    if (event.attributes.type == PERF_TYPE_TRACEPOINT && found != known.end() &&
        event.name == events::name_from_attributes(event.attributes))
      event.name = fmt::format("{}:{}", found->second.system, found->second.name);
  }
}

}  // namespace perfhost::perfdata
