#include "support/code_blocks.hpp"

#include <fmt/format.h>

namespace perfhost {
namespace {

// The CPU misses the branches of an interrupt, and those of other kinds than were asked for.
bool can_run_straight(const Profile& profile, const Location& start, const Location& end) {
  constexpr std::uint64_t longest_in_unknown_code = 4096;
  if (start.file != end.file || start.address > end.address) return false;
  return start.symbol == end.symbol || (profile.symbol(end.symbol).length == 0 &&
                                        end.address - start.address < longest_in_unknown_code);
}

}  // namespace

std::string describe_place(const Profile& profile, const Location& location) {
  if (const auto [path, line] = profile.source_line(location.id); !path.empty())
    return fmt::format("{}:{}", path.substr(path.rfind('/') + 1), line);
  const auto symbol = profile.symbol(location.symbol);
  return symbol.unknown ? fmt::format("{:#x}", location.address)
                        : fmt::format("{}+{}", symbol.name, location.address - symbol.start);
}

void BlockSums::add(const Samples& samples) {
  for (const auto& sample : samples) {
    const auto branches = sample.branches;  // The latest first.
    for (std::size_t index = 0; index < branches.size(); ++index) {
      if (cycles_of(branches[index]) == 0) continue;
      auto& runs = runs_[{sample.event, branches[index].from}];
      ++runs.by_cycles[cycles_of(branches[index])];
      if (index + 1 < branches.size()) runs.starts.insert(branches[index + 1].to);
    }
  }
}

std::map<std::uint32_t, std::vector<CodeBlock>> BlockSums::blocks(const Profile& profile) const {
  std::map<std::uint32_t, std::vector<CodeBlock>> all;
  for (const auto& [key, runs] : runs_) {
    const auto end = profile.location(key.second);
    auto& block = all[key.first].emplace_back(CodeBlock{end, end, 0, 0, runs.by_cycles});
    for (const std::uint32_t id : runs.starts) {
      const auto start = profile.location(id);
      if (start.address < block.start.address && can_run_straight(profile, start, end))
        block.start = start;
    }
    for (const auto& [cycles, count] : runs.by_cycles) {
      block.runs += count;
      block.cycles += count * cycles;
    }
  }
  return all;
}

std::string describe_range(const Profile& profile, const CodeBlock& block) {
  return fmt::format("[{} -> {}]", describe_place(profile, block.start),
                     describe_place(profile, block.end));
}

std::string function_name_of(const Profile& profile, const CodeBlock& block) {
  const auto symbol = profile.symbol(block.end.symbol);
  return symbol.unknown ? fmt::format("{:#018x}", symbol.start) : std::string(symbol.name);
}

}  // namespace perfhost
