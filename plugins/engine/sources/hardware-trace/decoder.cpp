#include "engine/sources/hardware-trace/decoder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace perfhost::hardware_trace {
namespace {

// Loads those whose type and PMU are wanted. `problem` tells of one that cannot be used.
std::vector<Decoder> load_decoders(const Host& host, auto is_wanted, std::string& problem) {
  std::vector<Decoder> found;
  for (const auto& provider : host.providers()) {
    if (provider.interface_id != std::string_view(PERFHOST_DECODER_1)) continue;
    const std::string_view selector = provider.selector;
    const auto type = static_cast<std::uint32_t>(std::strtoul(provider.selector, nullptr, 10));
    if (!is_wanted(type, selector.substr(selector.find(',') + 1))) continue;
    if (provider.problem != nullptr) {
      problem = provider.problem;
    } else {
      found.push_back({host.load<perfhost_decoder>(PERFHOST_DECODER_1, provider.name), type});
    }
  }
  return found;
}

Decoder decoder_of(const Host& host, const TraceInfo& info, const perfdata::Metadata& metadata) {
  auto problem = fmt::format("no plugin has a decoder for its type, which is {}", info.type);
  const auto found = load_decoders(
      host, [&](std::uint32_t type, std::string_view) { return type == info.type; }, problem);
  if (found.empty()) throw Error(problem);
  if (metadata.order != kernel::ByteOrder::native) {
    throw Error("it is from a machine of the other byte order");
  }
  const auto& table = found.front().table;
  if (table.close == nullptr || table.destroy_cursor == nullptr || table.read == nullptr ||
      (table.record_size == 0 && table.find_sync == nullptr)) {
    found.front().fail("it lacks a required function");
  }
  return found.front();
}

perfhost_trace_clock parse_clock(kernel::Record conversion) {
  auto body = conversion.body();
  if (body.rest().size() < 24) return {};
  const auto words = body.words(3);
  if (words[0] > 63 || words[1] > UINT32_MAX) return {};
  return {words[2], static_cast<std::uint32_t>(words[1]), static_cast<std::uint32_t>(words[0])};
}

// Such as "arm_spe_0" for "arm_spe".
std::string_view without_number(std::string_view pmu) {
  const std::size_t last = pmu.find_last_not_of("0123456789");
  return last + 1 < pmu.size() && last < pmu.size() && pmu[last] == '_' ? pmu.substr(0, last) : pmu;
}

}  // namespace

TraceInfo TraceInfo::parse(kernel::Record record) {
  auto body = record.body();
  TraceInfo info;
  if (body.rest().size() < 8) return info;
  info.type = body.u32();
  body.u32();
  while (body.rest().size() >= 8) info.words.push_back(body.u64());
  return info;
}

std::optional<TraceInfo> TraceInfo::find(const perfdata::Input& input,
                                         const perfdata::Metadata& metadata) {
  // A recorder may first describe the kernel and its modules.
  constexpr int most_kernel_records = 4;
  std::uint64_t offset = metadata.data.offset;
  perfhost_trace_clock clock{};
  for (int kernel_records = 0; input.seekable && kernel_records < most_kernel_records;) {
    std::array<char, 16> start{};
    if (input.file.read_at(start, offset) != start.size()) break;
    const kernel::Record record(start.data(), metadata.order);
    if (record.size() < kernel::record_header_size || record.type() == perfdata::auxtrace_record ||
        record.type() == perfdata::finished_round_record)
      break;
    const bool is_info = record.type() == perfdata::auxtrace_info_record;
    if (is_info || record.type() == perfdata::time_conversion_record) {
      std::string whole(record.size(), '\0');
      if (input.file.read_at(whole, offset) != whole.size()) break;
      const kernel::Record found(whole.data(), metadata.order);
      if (is_info) {
        auto info = parse(found);
        info.clock = clock;
        return info;
      }
      clock = parse_clock(found);
    }
    if (record.type() == perfdata::tracing_data_record) {
      offset += kernel::load<std::uint32_t>(&start[kernel::record_header_size], metadata.order);
    }
    if (record.type() < perfdata::first_tool_record) ++kernel_records;
    offset += record.size();
  }
  return std::nullopt;
}

std::vector<perfhost_trace_event> Decoder::events() const {
  std::vector<perfhost_trace_event> events;
  for (std::uint32_t index = 0; table.event != nullptr && table.event(index) != nullptr; ++index) {
    events.push_back(received(table.event(index)));
  }
  return events;
}

std::optional<Decoder> Decoder::for_pmu(const Host& host, std::string_view pmu) {
  std::string problem;
  const auto found = load_decoders(
      host,
      [&](std::uint32_t, std::string_view name) {
        return name == pmu || name == without_number(pmu);
      },
      problem);
  if (found.empty() && !problem.empty()) throw Error(problem);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::vector<Decoder> Decoder::all(const Host& host) {
  std::string ignored;
  return load_decoders(host, [](std::uint32_t, std::string_view) { return true; }, ignored);
}

Trace::Trace(const Host& host, const TraceInfo& info, const perfdata::Metadata& metadata,
             bool wants_cycles)
    : decoder_(decoder_of(host, info, metadata)), state_(nullptr, decoder_.table.close) {
  const auto cpu_id = metadata.feature_text(perfdata::Feature::cpu_id);
  const perfhost_trace_source source{
      .size = sizeof(source),
      .word_count = static_cast<std::uint32_t>(info.words.size()),
      .words = info.words.data(),
      .cpu_id = cpu_id.c_str(),
      .self = const_cast<perfdata::Metadata*>(&metadata),
      .config = [](void* self, std::uint32_t pmu_type) -> std::uint64_t {
        for (const auto& event : static_cast<const perfdata::Metadata*>(self)->events) {
          if (event.attributes.type == pmu_type) return event.attributes.config;
        }
        return 0;
      },
      .clock = info.clock,
      .wants_cycles = wants_cycles ? 1U : 0U};
  void* state = nullptr;
  decoder_.call(&perfhost_decoder::open, &source, &traits_, &state);
  state_.reset(state);
  if (traits_.clock.shift > 63) traits_.clock = {};
  if (traits_.clock.multiplier == 0) traits_.timing = PERFHOST_TIMING_NONE;
}

std::size_t Trace::find_sync(std::string_view bytes, std::size_t from) const {
  if (from >= bytes.size()) return bytes.size();
  const std::size_t unit = table().record_size;
  const std::size_t found = unit != 0
                                ? (from + unit - 1) / unit * unit
                                : table().find_sync(get(), as_bytes(bytes), bytes.size(), from);
  return std::clamp(found, from, bytes.size());
}

std::uint64_t Trace::ticks_in(std::uint64_t nanoseconds) const {
  __extension__ using Wide = unsigned __int128;
  const auto& clock = traits_.clock;
  if (clock.multiplier == 0) return nanoseconds;
  return static_cast<std::uint64_t>(
      std::min<Wide>((Wide{nanoseconds} << clock.shift) / clock.multiplier, INT64_MAX));
}

}  // namespace perfhost::hardware_trace
