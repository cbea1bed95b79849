// Finds decoders among the plugins, and opens a recording's trace with one.
#pragma once

#include <perfhost/decoder.h>

#include <memory>
#include <perfhost/host.hpp>

#include "engine/perfdata/input.hpp"
#include "engine/perfdata/metadata.hpp"

namespace perfhost::hardware_trace {

// The content of an AUXTRACE_INFO record.
struct TraceInfo {
  std::uint32_t type = 0;
  std::vector<std::uint64_t> words;
  perfhost_trace_clock clock{};  // From a TIME_CONV record before it.

  static TraceInfo parse(kernel::Record record);
  // Among the records that start a seekable recording, where recorders put it.
  static std::optional<TraceInfo> find(const perfdata::Input& input,
                                       const perfdata::Metadata& metadata);
};

struct Decoder : Loaded<perfhost_decoder> {
  std::uint32_t info_type = 0;

  bool can(std::uint32_t ability) const { return (table.abilities & ability) != 0; }
  std::vector<perfhost_trace_event> events() const;

  static std::optional<Decoder> for_pmu(const Host& host, std::string_view pmu);
  static std::vector<Decoder> all(const Host& host);
};

class Trace {
 public:
  // Throws with the reason why it cannot be decoded.
  Trace(const Host& host, const TraceInfo& info, const perfdata::Metadata& metadata,
        bool wants_cycles = false);

  const Decoder& decoder() const { return decoder_; }
  const perfhost_decoder& table() const { return decoder_.table; }
  const void* get() const { return state_.get(); }
  const perfhost_trace_traits& traits() const { return traits_; }

  // The first sync point from `from` on, or else the size. Records count from the first byte.
  std::size_t find_sync(std::string_view bytes, std::size_t from) const;

  std::uint64_t nanoseconds_at(std::uint64_t ticks) const {
    __extension__ using Wide = unsigned __int128;
    const auto& [zero, multiplier, shift] = traits_.clock;
    return zero + static_cast<std::uint64_t>(Wide{ticks} * multiplier >> shift);
  }
  // Without a clock, a tick is taken to last a nanosecond.
  std::uint64_t ticks_in(std::uint64_t nanoseconds) const;

 private:
  Decoder decoder_;
  perfhost_trace_traits traits_ = sized<perfhost_trace_traits>();
  std::unique_ptr<void, void (*)(void*)> state_;
};

inline std::string why_not_decoded(const std::string& cause) {
  return "the recording holds a hardware trace, which is not decoded: " + cause;
}

inline const std::uint8_t* as_bytes(std::string_view text) {
  return reinterpret_cast<const std::uint8_t*>(text.data());
}

}  // namespace perfhost::hardware_trace
