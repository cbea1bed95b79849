#include "symbols/jit_dump.hpp"

#include <algorithm>

#include "kernel/file_descriptor.hpp"

namespace perfhost::symbols {

bool JitDump::is_named_so(std::string_view path) {
  return path.ends_with(".dump") && path.substr(path.rfind('/') + 1).starts_with("jit-");
}

JitDump::JitDump(JitFile file, std::string_view stored, bool shares_clock)
    : file_(std::move(file)), shares_clock_(shares_clock) {
  const auto bytes = stored.empty() ? file_.read() : "";
  if (auto records = read_jit_records(stored.empty() ? bytes : stored)) {
    shares_clock_ = shares_clock && !records->times_are_cycles;
    for (auto& code : records->codes) keep(std::move(code));
    placements_ = std::move(records->placements);
  } else {
    problem_ = file_.refusal.empty() ? "it is missing, or is no jitdump file" : file_.refusal;
  }
  for (const auto& each : placements_) pieces_.add(each.start, codes_[each.code].symbol.size);
  pieces_.seal();
}

Search JitDump::search() const {
  return problem_.empty() && kernel::open_regular_file(file_.path) ? Search{.used = {file_.path}}
                                                                   : Search{.tried = {file_.path}};
}

void JitDump::keep(JitCode code) {
  std::string_view path;
  for (auto& line : code.lines) {
    if (line.source.path != path) path = strings_.keep(line.source.path);
    line.source.path = path;
  }
  // A byte apart, so that a return address at the very end is no other function's.
  const std::uint64_t start =
      codes_.empty() ? 0 : codes_.back().symbol.start + codes_.back().symbol.size + 1;
  codes_.push_back({{start, strings_.keep(code.name).data(), code.size}, std::move(code.lines)});
}

std::size_t JitDump::epoch_at(std::uint64_t time) const {
  if (!shares_clock_) return placements_.size();
  return static_cast<std::size_t>(
      std::ranges::upper_bound(placements_, time, {}, &JitPlacement::time) - placements_.begin());
}

std::optional<std::uint64_t> JitDump::translate(std::uint64_t address, std::size_t epoch) const {
  const auto number = pieces_.find(address, epoch);
  if (!number) return std::nullopt;
  const auto& placement = placements_[*number];
  return codes_[placement.code].symbol.start + (address - placement.start);
}

const JitDump::Code* JitDump::code_at(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(codes_, address, {},
                                              [](const Code& code) { return code.symbol.start; });
  return after != codes_.begin() ? &*std::prev(after) : nullptr;
}

std::optional<Function> JitDump::function_at(std::uint64_t address) {
  const auto* code = code_at(address);
  if (code == nullptr) return std::nullopt;
  return Function{code->symbol.start, code->symbol.size, {&code->symbol, 1}};
}

SourceLine JitDump::line_at(std::uint64_t address) {
  const auto* code = code_at(address);
  if (code == nullptr || code->lines.empty()) return {};
  const auto after =
      std::ranges::upper_bound(code->lines, address - code->symbol.start, {}, &JitLine::offset);
  return (after != code->lines.begin() ? std::prev(after) : after)->source;
}

}  // namespace perfhost::symbols
