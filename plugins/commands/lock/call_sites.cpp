#include "call_sites.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace perfhost::lock {

const CallSite& CallSites::of(const Call& call) {
  const auto [entry, is_new] = by_stack_.try_emplace(call.stack);
  if (is_new) entry->second = examine(call.stack, call.lock->scope == Scope::kernel);
  return entry->second;
}

CallSite CallSites::examine(std::uint32_t stack, bool in_kernel) const {
  auto frames = profile_.frames(stack);
  CallSite site;
  if (frames.empty()) return site;
  for (const auto& frame : frames) site.functions.push_back(name_of(frame));

  auto caller =
      std::ranges::find_if_not(frames, in_kernel ? is_kernel_locking : is_program_locking);
  if (caller == frames.end() || caller->symbol.marks_cut) caller = frames.begin();
  caller += std::min<std::ptrdiff_t>(skipped_callers_, frames.end() - caller - 1);
  site.caller_depth = static_cast<std::size_t>(caller - frames.begin());
  site.locking_frames = static_cast<std::uint32_t>(std::count_if(
      frames.begin(), caller, [](const StackFrame& frame) { return !frame.symbol.inlined; }));
  site.caller = site.functions[site.caller_depth];

  const auto& symbol = caller->symbol;
  if (symbol.mode == PERFHOST_MODE_KERNEL && !symbol.unknown && !symbol.inlined) {
    const std::uint64_t rest_of_call = starts_in_call_ && site.locking_frames == 0 ? 1 : 0;
    site.caller += fmt::format(
        "+{:#x}", profile_.location(caller->location).address + rest_of_call - symbol.start);
  }
  return site;
}

std::string CallSites::name_of(const StackFrame& frame) const {
  if (!frame.symbol.unknown) return std::string(profile_.function(frame.location).name);
  return fmt::format("{}+{:#x}", frame.file.name, frame.symbol.start);
}

}  // namespace perfhost::lock
