#include "sample_choice.hpp"

#include <perfhost/decoder.h>

#include <charconv>

namespace perfhost::script {
namespace {

std::uint64_t parse_address(std::string_view text) {
  const auto digits = text.substr(text.starts_with("0x") ? 2 : 0);
  std::uint64_t address = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), address, 16);
  if (error == std::errc() && end == digits.end()) return address;
  throw UsageError("with --addr-range, --symbols takes addresses, and not '" + std::string(text) +
                   "'");
}

}  // namespace

void SampleChoice::declare(Options& options) {
  options.value("addr-range", range_, "BYTES",
                "Only this much code from each address in --symbols, such as -S 0x4007a0");
  options.on_value(
      "graph-function", "NAME[,...]",
      "Of a hardware trace, only these functions and what they call",
      [this](std::string_view list) { functions_.merge(query::parse_name_list(list)); });
}

void SampleChoice::take_addresses(Filter& filter) {
  if (!range_) return;
  if (*range_ == 0) throw UsageError("--addr-range cannot be 0");
  for (const auto& word : query::parse_name_list(std::exchange(filter.symbols, {})))
    starts_.insert(parse_address(word));
  if (starts_.empty()) throw UsageError("--addr-range needs addresses, as in -S 0x4007a0");
}

void SampleChoice::check(const query::Recording& recording) const {
  const auto has_calls = [](const events::Event& event) {
    return event.is_decoded && event.is_every_branch();
  };
  if (!functions_.empty() && std::ranges::none_of(recording.events(), has_calls))
    throw Error("--graph-function needs the calls of a hardware trace, as --call-trace shows them");
}

bool SampleChoice::accepts(query::Recording& recording, const model::Batch& batch,
                           std::uint32_t row) {
  if (!functions_.empty() && !is_under_function(recording, batch, row)) return false;
  if (!range_) return true;
  const auto after = starts_.upper_bound(batch.ip[row]);
  return after != starts_.begin() && batch.ip[row] - *std::prev(after) < *range_;
}

// From the call of one of the functions to its return, which may not be among the samples.
bool SampleChoice::is_under_function(query::Recording& recording, const model::Batch& batch,
                                     std::uint32_t row) {
  const auto& details = batch.details;
  const auto& recorded = recording.events()[batch.event[row]];
  const std::int32_t tid = recording.catalog().threads[batch.thread[row]].tid;
  // The depth of other samples is not known, or is that before their instruction.
  if (!recorded.is_decoded || !recorded.is_every_branch()) {
    const auto inside = depths_.find(tid);
    return inside != depths_.end() &&
           (!recorded.is_decoded || details.call_depth[row] >= inside->second);
  }
  const std::uint32_t depth = details.call_depth[row];
  const bool is_call = (details.flow[row] & PERFHOST_FLOW_CALL) != 0 && details.address[row] != 0;
  if (const auto inside = depths_.find(tid); inside != depths_.end()) {
    const std::uint32_t entry = inside->second;
    if (depth > entry || (depth == entry && !is_call)) return true;
    depths_.erase(inside);
    if ((details.flow[row] & PERFHOST_FLOW_RETURN) != 0) return true;
  }
  auto& names = recording.names();
  if (!is_call ||
      !functions_.contains(names.symbol(names.symbol_of(details.address_location[row])).name))
    return false;
  depths_[tid] = depth;
  return true;
}

}  // namespace perfhost::script
