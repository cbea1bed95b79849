#include "trace_text.hpp"

#include "frontend/scripting/flow_text.hpp"

namespace perfhost::script {

void TraceText::add_flags(Text& text, std::uint32_t flow) {
  auto& words = flags_[flow];
  if (words.empty()) words = fmt::format("  {:21} ", describe_flow(flow));
  text.add(words);
}

std::string TraceText::name_at(LocationId location, std::uint64_t address) {
  auto& names = recording_.names();
  const auto& symbol = names.symbol(names.symbol_of(location));
  if (!symbol.is_unknown) return std::string(symbol.name);
  return address != 0 ? fmt::format("{:16x}", address) : "";
}

void TraceText::add_call(Text& text, Fields fields, const model::Batch& batch, std::uint32_t row) {
  const auto& details = batch.details;
  const std::uint32_t flow = details.flow[row];
  if (fields[dso] && !fields[ip] && !fields[addr]) {
    const auto& catalog = recording_.catalog();
    const FileId file = catalog.locations[batch.location[row]].file;
    const int width = fields[flags] ? 0 : 50;  // As in perf's two views.
    text.add(FMT_COMPILE("({:{}})\t"), style_.path_of(catalog.files[file]), width);
  }
  std::string name;
  if ((flow & (PERFHOST_FLOW_CALL | PERFHOST_FLOW_TRACE_BEGIN)) != 0) {
    name = name_at(details.address_location[row], details.address[row]);
  } else if ((flow & (PERFHOST_FLOW_RETURN | PERFHOST_FLOW_TRACE_END)) != 0) {
    name = name_at(batch.location[row], batch.ip[row]);
  }
  if (!name.empty()) {
    // A return lines up with its call.

    name.insert(
        0,
        std::size_t{4} * (details.call_depth[row] + ((flow & PERFHOST_FLOW_RETURN) != 0 ? 1 : 0)),
        ' ');
  }
  // The column after it moves seldom, and in large steps.
  constexpr std::size_t step = 32;
  constexpr std::size_t most_slack = 52;
  if (name.size() > call_width_ || (!name.empty() && name.size() + most_slack < call_width_)) {
    call_width_ = (name.size() + 4 + step - 1) / step * step;
  }
  text.add(FMT_COMPILE("{:{}}"), name, call_width_);
}

void TraceText::add_payload(Text& text, const model::Batch& batch, std::uint32_t row) {
  if (!payloads_) payloads_.emplace(recording_.host());
  text.add(payloads_->of(recording_.events()[batch.event[row]], view(batch.details.payload[row])));
}

}  // namespace perfhost::script
