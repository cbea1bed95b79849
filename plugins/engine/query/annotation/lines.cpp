#include "engine/query/annotation/lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace perfhost::annotation {
namespace {

constexpr std::uint32_t most_leading_lines = 5;
constexpr std::uint32_t longest_gap = 40;

// In the order in which files first appear, and then by line.
std::vector<Line> sum_by_place(const AnnotatedFunction& function,
                               SourcePlace AnnotatedInstruction::* member) {
  std::vector<SourceFile*> files;
  std::map<std::pair<std::size_t, std::uint32_t>, Line> sums;
  for (const auto& instruction : function.instructions) {
    const auto& place = instruction.*member;
    const auto rank =
        static_cast<std::size_t>(std::ranges::find(files, place.file) - files.begin());
    if (rank == files.size()) files.push_back(place.file);
    auto& sum = sums[{place.file != nullptr ? rank : SIZE_MAX, place.line}];
    sum.place = place;
    add_costs(sum.costs, instruction.costs);
  }
  std::vector<Line> lines;
  lines.reserve(sums.size());
  for (auto& [key, line] : sums) lines.push_back(std::move(line));
  return lines;
}

// A statement or a signature may begin above the line that its code is charged to.
std::uint32_t start_of_statement(SourcePlace place, const std::set<SourcePlace>& taken) {
  std::uint32_t first = place.line;
  for (; first > 1 && place.line - first < most_leading_lines; --first) {
    const auto above = place.file->line(first - 1).value_or("");
    if (above.empty() || above.ends_with(';') || above.ends_with('}') || above.starts_with('#') ||
        taken.contains({place.file, first - 1})) {
      break;
    }
  }
  return first;
}

void add_source(std::vector<Line>& lines, SourceFile* file, std::uint32_t first,
                std::uint32_t end) {
  for (std::uint32_t number = first; number < end; ++number) {
    if (auto text = file->line(number)) lines.push_back({.place = {file, number}, .text = text});
  }
}

}  // namespace

std::string instruction_text(const AnnotatedInstruction& instruction) {
  if (instruction.operands.empty() && !instruction.target) return instruction.mnemonic;
  auto text = fmt::format("{:6} {}", instruction.mnemonic, instruction.operands);
  if (instruction.target) text += fmt::format("{:x}", *instruction.target);
  if (instruction.data) text += fmt::format("        # {:x}", *instruction.data);
  if (!instruction.target_name.empty()) text += " <" + instruction.target_name + ">";
  return text;
}

std::vector<Line> interleaved_lines(const AnnotatedFunction& function, bool with_source) {
  std::set<SourcePlace> with_code;
  for (const auto& instruction : function.instructions) with_code.insert(instruction.place);
  std::set<SourcePlace> shown;
  std::vector<Line> lines;
  const AnnotatedInstruction* last = nullptr;
  for (const auto& instruction : function.instructions) {
    const auto& place = instruction.place;
    const auto& inlined = instruction.inlined_function;
    if (with_source && place.file != nullptr) {
      const bool is_other_function = last == nullptr || inlined != last->inlined_function;
      if (is_other_function) {
        lines.push_back(
            {Line::Kind::function_heading, {}, inlined.empty() ? function.name : inlined});
      }
      if (shown.insert(place).second) {
        add_source(lines, place.file, start_of_statement(place, with_code), place.line);
      }
      if (is_other_function || place != last->place) {
        lines.push_back({.place = place, .text = place.file->line(place.line)});
      }
      last = &instruction;
    }
    lines.push_back({Line::Kind::instruction, place, {}, instruction.costs, &instruction});
  }
  return lines;
}

std::vector<Line> source_lines(const AnnotatedFunction& function) {
  std::vector<Line> lines;
  SourcePlace last;
  for (auto& line : sum_by_place(function, &AnnotatedInstruction::outer_place)) {
    const auto place = line.place;
    if (place.file != nullptr) {
      const bool is_near = place.file == last.file && place.line - last.line <= longest_gap;
      add_source(lines, place.file, is_near ? last.line + 1 : start_of_statement(place, {last}),
                 place.line);
      line.text = place.file->line(place.line);
    }
    if (!line.text && !has_samples(line.costs)) continue;
    last = place;
    lines.push_back(std::move(line));
  }
  return lines;
}

std::vector<Line> hottest_lines(const AnnotatedFunction& function, PercentType type,
                                SourcePlace AnnotatedInstruction::* place) {
  auto lines = sum_by_place(function, place);
  std::erase_if(lines, [](const Line& line) { return !has_samples(line.costs); });
  const auto measure = type.counts_samples ? &Cost::samples : &Cost::period;
  std::ranges::stable_sort(lines, [&](const Line& a, const Line& b) {
    return std::ranges::lexicographical_compare(b.costs, a.costs, {}, measure, measure);
  });
  return lines;
}

}  // namespace perfhost::annotation
