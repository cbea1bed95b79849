#include "engine/symbols/elf/addr2line.hpp"

#include <fmt/format.h>

#include <charconv>

namespace perfhost::symbols {

SourceLine parse_source_line(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || text.starts_with("??")) return {};
  std::uint32_t line = 0;
  std::from_chars(text.data() + colon + 1, text.data() + text.size(), line);
  return line != 0 ? SourceLine{text.substr(0, colon), line} : SourceLine();
}

Addr2line::Addr2line(const std::string& program, const std::string& path)
    : failure_(fmt::format("{} gave no source lines for {}", program, path)),
      program_({program, "-a", "-f", "-i", "-e", path}) {}

std::string Addr2line::next_line() {
  auto line = program_.read_line();
  if (!line) throw std::runtime_error(failure_);
  return std::move(*line);
}

// An answer is the address, and then two lines for each function. Only the start of another shows
// its end, so the question is put twice, and the second answer is skipped next time.
std::vector<SourceFrame> Addr2line::ask(std::uint64_t address) {
  program_.send(fmt::format("{0:#x}\n{0:#x}\n", address));
  for (auto line = next_line(); !line.starts_with("0x");) line = next_line();
  std::vector<SourceFrame> frames;
  for (auto name = next_line(); !name.starts_with("0x"); name = next_line())
    frames.push_back({strings_.keep(name), parse_source_line(strings_.keep(next_line()))});
  if (frames.size() == 1 && frames.front().line.line == 0) return {};
  if (!frames.empty()) frames.back().inlined_function = {};
  return frames;
}

const std::vector<SourceFrame>& Addr2line::frames_at(std::uint64_t address) {
  const std::scoped_lock lock(mutex_);
  const auto known = known_.find(address);
  return (known != known_.end() ? known : known_.emplace(address, ask(address)).first)->second;
}

std::vector<std::string_view> Addr2line::inlined_calls_at(std::uint64_t address) {
  std::vector<std::string_view> names;
  for (const auto& frame : frames_at(address)) names.push_back(frame.inlined_function);
  if (!names.empty()) names.pop_back();
  return names;
}

SourceLine Addr2line::call_site(std::uint64_t address, std::size_t call) {
  return frames_at(address).at(call + 1).line;
}

SourceLine Addr2line::line_at(std::uint64_t address) {
  const auto& frames = frames_at(address);
  return frames.empty() ? SourceLine() : frames.front().line;
}

}  // namespace perfhost::symbols
