#pragma once

#include <map>
#include <optional>

#include "engine/query/recording.hpp"
#include "engine/sources/hardware-trace/payload_text.hpp"
#include "frontend/scripting/text.hpp"
#include "sample_style.hpp"

namespace perfhost::script {

// The fields that only samples from a hardware trace fill. The batch must have its details.
class TraceText {
 public:
  TraceText(query::Recording& recording, const SampleStyle& style)
      : recording_(recording), style_(style) {}

  void add_flags(Text& text, std::uint32_t flow);
  // The function that a branch enters or leaves, indented by the depth of calls.
  void add_call(Text& text, Fields fields, const model::Batch& batch, std::uint32_t row);
  void add_payload(Text& text, const model::Batch& batch, std::uint32_t row);

 private:
  std::string name_at(LocationId location, std::uint64_t address);

  query::Recording& recording_;
  const SampleStyle& style_;
  std::map<std::uint32_t, std::string> flags_;
  std::size_t call_width_ = 0;
  std::optional<hardware_trace::PayloadText> payloads_;
};

}  // namespace perfhost::script
