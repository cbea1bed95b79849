#include "engine/unwind/function_starts.hpp"

#include <algorithm>

namespace perfhost::unwind {
namespace {

using Evidence = FunctionStart::Evidence;

constexpr std::size_t most_starts = 24;

// Goes back as far as a function that is called. Returns the sources of far jumps into that
// stretch.
std::vector<std::uint64_t> add_starts_before(References& references, std::uint64_t address,
                                             std::vector<FunctionStart>& starts) {
  constexpr std::size_t most_jumps = 6;
  std::vector<FunctionStart> found;
  std::vector<std::uint64_t> sources;
  for (const auto& each : references.up_to(address)) {
    if (references.is_to_function(each)) {
      starts.push_back({each.target, Evidence::called});
      break;
    }
    if (sources.size() < most_jumps && references.is_far_jump(each)) sources.push_back(each.source);
    if (each.kind == Reference::Kind::pointer && found.size() < most_starts &&
        (found.empty() || found.back().address != each.target) && references.is_real(each)) {
      found.push_back({each.target, Evidence::taken});
    }
  }
  starts.insert(starts.end(), found.begin(), found.end());
  return sources;
}

}  // namespace

std::vector<FunctionStart> referenced_starts(References& references, std::uint64_t address) {
  std::vector<FunctionStart> starts;
  // A cold part, and a function that has only tail calls, are reached by jumps alone.
  for (const std::uint64_t source : add_starts_before(references, address, starts))
    add_starts_before(references, source, starts);
  return starts;
}

std::vector<FunctionStart> unlikely_starts(const MachineCode& code, References& references,
                                           std::uint64_t address) {
  constexpr std::size_t reach = 1024;
  std::vector<FunctionStart> starts;
  bool may_start = false;
  for (std::uint64_t at = address - code.image.code_before(address, reach).size(); at <= address;) {
    const auto instruction = code.at(at);
    const auto flow = instruction.flow;
    if (may_start && flow != Flow::padding && flow != Flow::trap)
      starts.push_back({at, Evidence::after_exit});
    if (flow != Flow::padding) may_start = flow != Flow::next && flow != Flow::branch;
    at += std::max<unsigned>(instruction.length, 1);
  }
  std::ranges::reverse(starts);
  if (starts.size() > most_starts) starts.resize(most_starts);
  for (const auto& each : references.up_to(address)) {
    if (references.is_to_function(each)) break;
    if (each.kind != Reference::Kind::jump || !code.pushes_callee_saved(each.target)) continue;
    starts.push_back({each.target, Evidence::after_exit});
    break;
  }
  return starts;
}

}  // namespace perfhost::unwind
