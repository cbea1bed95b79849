#include "engine/sources/hardware-trace/payload_text.hpp"

namespace perfhost::hardware_trace {

std::string_view PayloadText::of(const events::Event& event, std::string_view payload) const {
  for (const auto& decoder : decoders_) {
    const auto& table = decoder.table;
    if (table.event == nullptr || table.payload_text == nullptr) continue;
    for (std::uint32_t index = 0; table.event(index) != nullptr; ++index) {
      if (received(table.event(index)).config != event.attributes.config) continue;
      perfhost_string text{};
      decoder.call(&perfhost_decoder::payload_text, index, borrow(payload), &text);
      return view(text);
    }
  }
  return {};
}

}  // namespace perfhost::hardware_trace
