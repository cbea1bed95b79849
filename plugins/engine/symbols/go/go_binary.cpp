#include "engine/symbols/go/go_binary.hpp"

namespace perfhost::symbols {

std::optional<Function> GoBinary::function_at(std::uint64_t address) {
  const auto function = table_.function_at(address);
  if (!function) return std::nullopt;
  const RawSymbol symbol{.start = function->entry,
                         .name = function->name.data(),
                         .size = static_cast<std::uint32_t>(function->size)};
  const std::scoped_lock lock(mutex_);
  const auto& kept = symbols_.try_emplace(symbol.start, symbol).first->second;
  return Function{kept.start, kept.size, {&kept, 1}};
}

std::vector<GoFrame> GoBinary::go_frames_at(std::uint64_t address) const {
  const auto function = table_.function_at(address);
  return function ? table_.frames_at(*function, address) : std::vector<GoFrame>();
}

GoFrame GoBinary::frame_at(std::uint64_t address, std::size_t level) const {
  const auto frames = go_frames_at(address);
  return level < frames.size() ? frames[level] : GoFrame();
}

std::vector<std::string_view> GoBinary::inlined_calls_at(std::uint64_t address) {
  std::vector<std::string_view> calls;
  for (const auto& frame : go_frames_at(address)) calls.push_back(frame.function);
  if (!calls.empty()) calls.pop_back();
  return calls;
}

SourceLine GoBinary::call_site(std::uint64_t address, std::size_t call) {
  const auto caller = frame_at(address, call + 1);
  return {caller.path, caller.line};
}

std::uint32_t GoBinary::line_of_callee(std::uint64_t address, std::size_t call) {
  return frame_at(address, call).declared_on;
}

SourceLine GoBinary::line_at(std::uint64_t address) {
  const auto innermost = frame_at(address, 0);
  return {innermost.path, innermost.line};
}

std::vector<SourceFrame> GoBinary::frames_at(std::uint64_t address) {
  std::vector<SourceFrame> frames;
  for (const auto& frame : go_frames_at(address))
    frames.push_back({frame.function, {frame.path, frame.line}});
  if (!frames.empty()) frames.back().inlined_function = {};
  return frames;
}

}  // namespace perfhost::symbols
