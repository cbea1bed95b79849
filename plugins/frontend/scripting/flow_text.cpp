#include "frontend/scripting/flow_text.hpp"

#include <fmt/format.h>
#include <perfhost/decoder.h>

#include <array>

namespace perfhost::script {
namespace {

// Empty if the bits are no one kind of branch.
std::string_view kind_of(std::uint32_t flow) {
  constexpr std::uint32_t call = PERFHOST_FLOW_CALL;
  constexpr std::uint32_t back = PERFHOST_FLOW_RETURN;
  constexpr auto kinds = std::to_array<std::pair<std::uint32_t, std::string_view>>({
      {0, "jmp"},
      {PERFHOST_FLOW_CONDITIONAL, "jcc"},
      {call, "call"},
      {back, "return"},
      {call | PERFHOST_FLOW_SYSTEM_CALL, "syscall"},
      {back | PERFHOST_FLOW_SYSTEM_CALL, "sysret"},
      {call | PERFHOST_FLOW_INTERRUPT, "int"},
      {back | PERFHOST_FLOW_INTERRUPT, "iret"},
      {call | PERFHOST_FLOW_INTERRUPT | PERFHOST_FLOW_ASYNCHRONOUS, "hw int"},
      {call | PERFHOST_FLOW_GUEST_ENTRY, "vmentry"},
      {PERFHOST_FLOW_ASYNCHRONOUS, "async"},
      {PERFHOST_FLOW_ABORT, "tx abrt"},
      {PERFHOST_FLOW_TRACE_BEGIN, "tr strt"},
      {PERFHOST_FLOW_TRACE_END, "tr end"},
  });
  for (const auto& [bits, name] : kinds) {
    if (flow == (bits | PERFHOST_FLOW_BRANCH)) return name;
  }
  return {};
}

}  // namespace

std::string flow_letters(std::uint32_t flow) {
  constexpr std::string_view letters = "bcrosyiABExg";  // One for each bit.
  std::string text;
  for (std::size_t bit = 0; bit < letters.size(); ++bit) {
    if ((flow >> bit & 1) != 0) text += letters[bit];
  }
  return text;
}

std::string describe_flow(std::uint32_t flow) {
  const std::uint32_t branch = flow & ~std::uint32_t{PERFHOST_FLOW_IN_TRANSACTION};
  const auto* mark = branch != flow ? "(x)" : "";
  if (const auto kind = kind_of(branch); !kind.empty())
    return fmt::format("{:15}{:>6}", kind, mark);
  for (const std::uint32_t edge : {PERFHOST_FLOW_TRACE_BEGIN, PERFHOST_FLOW_TRACE_END}) {
    const auto kind = kind_of(branch & ~edge);
    if (kind.empty()) continue;
    return fmt::format("{:8}{:7}{:>6}", kind_of(edge | PERFHOST_FLOW_BRANCH), kind, mark);
  }
  return flow_letters(flow);
}

}  // namespace perfhost::script
