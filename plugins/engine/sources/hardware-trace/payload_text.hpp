#pragma once

#include "engine/sources/hardware-trace/decoder.hpp"

namespace perfhost::hardware_trace {

// The text of the samples that a decoder makes of its own, even where `inject` has stored them.
class PayloadText {
 public:
  explicit PayloadText(const Host& host) : decoders_(Decoder::all(host)) {}

  // Empty if no decoder knows the event. Valid until the next call.
  std::string_view of(const events::Event& event, std::string_view payload) const;

 private:
  std::vector<Decoder> decoders_;
};

}  // namespace perfhost::hardware_trace
