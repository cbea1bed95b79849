#include "frontend/terminal/listing_lines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "frontend/terminal/short_names.hpp"

namespace perfhost::terminal {
namespace {

using annotation::AnnotatedInstruction;
using annotation::Flow;
using Kind = annotation::Line::Kind;

std::string arrow_part(std::size_t line, std::optional<ListingLines::Arrow> arrow) {
  if (!arrow) return "   ";
  const auto [first, last] = std::minmax(arrow->from, arrow->to);
  if (line != first && line != last) return line > first && line < last ? "│  " : "   ";
  return std::string(line == first ? "┌─" : "└─") + (line == arrow->to ? "→" : "─");
}

std::string brief(const std::string& name) {
  constexpr int longest = 60;
  return width_of(name) > longest ? without_template_arguments(name) : name;
}

std::string sign_of(const AnnotatedInstruction& instruction) {
  if (instruction.flow == Flow::onward) return "  ";
  if (instruction.flow == Flow::back_to_caller) return "← ";
  return !instruction.jumps_to ? "→ " : instruction.target > instruction.address ? "↓ " : "↑ ";
}

}  // namespace

ListingLines::ListingLines(const annotation::AnnotatedFunction& function,
                           const AnnotationView& view)
    : function_(function),
      view_(view),
      is_by_line_(view.fitted_to(function).by_line),
      lines_(is_by_line_ ? source_lines(function) : interleaved_lines(function, view.source)),
      cost_width_(view.period ? 14 : 8) {
  for (std::size_t index = 0; index < lines_.size(); ++index) {
    const auto* instruction = lines_[index].instruction;
    if (instruction == nullptr) continue;
    line_by_instruction_.push_back(index);
    label_width_ = width_of(label_of(instruction->address));
    bytes_width_ = std::max(bytes_width_, 3 * instruction->bytes.size());
  }
}

std::vector<std::size_t> ListingLines::hottest() const {
  std::vector<std::size_t> hot;
  for (std::size_t index = 0; index < lines_.size(); ++index) {
    if (has_samples(lines_[index].costs)) hot.push_back(index);
  }
  std::ranges::stable_sort(hot, std::greater{}, [this](std::size_t line) {
    return function_.percent(lines_[line].costs, 0, view_.percent_type);
  });
  return hot;
}

std::optional<ListingLines::Arrow> ListingLines::arrow_at(std::size_t line) const {
  if (line >= lines_.size() || lines_[line].instruction == nullptr) return std::nullopt;
  if (const auto target = lines_[line].instruction->jumps_to) return Arrow{line, line_of(*target)};
  for (std::size_t index = 0; index < function_.instructions.size(); ++index) {
    const auto target = function_.instructions[index].jumps_to;
    if (target && line_of(*target) == line) return Arrow{line_of(index), line};
  }
  return std::nullopt;
}

std::string ListingLines::label_of(std::uint64_t address) const {
  return fmt::format("{:x}", view_.offsets ? address - function_.address : address);
}

Line ListingLines::heading() const {
  std::string text;
  for (const auto& event : function_.group->event_names) {
    const auto* measure = view_.period ? "Period" : view_.samples ? "Samples" : "Percent";
    const auto name = function_.totals.size() == 1 ? measure : event;
    text +=
        width_of(name) < cost_width_ ? pad_left(name, cost_width_) : fit(" " + name, cost_width_);
  }
  if (function_.has_cycles) text += "   IPC Cycle";
  return {{fmt::format("{} │ {}  {}", text, brief(function_.name),
                       view_.full_paths ? function_.file_path : function_.file_name),
           Style::heading}};
}

void ListingLines::add_costs(const annotation::Line& line, Line& spans) const {
  for (std::size_t event = 0; event < function_.totals.size(); ++event) {
    const auto cost = event < line.costs.size() ? line.costs[event] : annotation::Cost();
    const double share = function_.percent(line.costs, event, view_.percent_type);
    const auto text = cost.samples == 0 ? ""
                      : view_.period    ? std::to_string(cost.period)
                      : view_.samples   ? std::to_string(cost.samples)
                                        : fmt::format("{:.2f}", share);
    spans.push_back({pad_left(text, cost_width_), style_of_share(share)});
  }
  if (!function_.has_cycles) return;
  const auto* code = line.instruction;
  const auto rate = code != nullptr ? code->timing.instructions_per_cycle() : std::nullopt;
  const auto cycles = code != nullptr ? code->cycles : std::nullopt;
  spans.push_back({fmt::format("{:>6}{:>6}", rate ? fmt::format("{:.2f}", *rate) : "",
                               cycles ? fmt::format("{:.0f}", *cycles) : "")});
}

void ListingLines::add_instruction(const AnnotatedInstruction& instruction, Line& spans) const {
  std::string bytes;
  for (const char byte : view_.raw_bytes ? instruction.bytes : "")
    bytes += fmt::format("{:02x} ", static_cast<unsigned char>(byte));
  if (view_.raw_bytes) bytes.resize(bytes_width_ + 1, ' ');
  spans.push_back({sign_of(instruction), Style::accent});
  spans.push_back({bytes, Style::faint});
  spans.push_back({fmt::format("{:6} {}", instruction.mnemonic, instruction.operands),
                   style_of_share(function_.percent(instruction.costs, 0, view_.percent_type))});
  const auto& name = instruction.target_name;
  if (instruction.target) {
    spans.push_back({instruction.jumps_to ? label_of(*instruction.target)
                     : name.empty()       ? fmt::format("{:x}", *instruction.target)
                                          : brief(name),
                     Style::accent});
  } else if (!name.empty()) {
    spans.push_back({"  # " + name, Style::faint});
  }
}

std::string ListingLines::source_text(const annotation::Line& line) const {
  if (line.kind == Kind::function_heading) return brief(line.text.value_or("")) + ":";
  const auto* file = line.place.file;
  if (file == nullptr) return "(no line)";
  if (!line.text)
    return fmt::format("{}:{}", view_.full_paths ? file->path() : file->name(), line.place.line);
  const auto& text = *line.text;
  if (is_by_line_) return fmt::format("{:5}  {}", line.place.line, text);
  const auto number =
      view_.line_numbers ? fmt::format("{}:{}  ", file->name(), line.place.line) : "";
  return number + text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

Line ListingLines::line(std::size_t index, std::optional<Arrow> arrow) const {
  const auto& shown = lines_[index];
  const auto* instruction = shown.instruction;
  Line spans;
  add_costs(shown, spans);
  spans.push_back({" │", Style::faint});
  if (is_by_line_) {
    spans.push_back({source_text(shown),
                     style_of_share(function_.percent(shown.costs, 0, view_.percent_type))});
    return spans;
  }
  const std::uint32_t sources = instruction != nullptr ? instruction->jump_sources : 0;
  if (view_.jump_counts)
    spans.push_back({pad_left(sources != 0 ? std::to_string(sources) : "", 3)});
  const bool has_label =
      instruction != nullptr && (!view_.offsets || sources != 0 ||
                                 view_.offset_level >= (instruction->flow == Flow::call ? 2 : 3));
  spans.push_back(
      {pad_left(has_label ? label_of(instruction->address) + ":" : "", label_width_ + 2),
       Style::accent});
  spans.push_back({arrow_part(index, arrow), Style::strong});
  if (instruction != nullptr) {
    add_instruction(*instruction, spans);
  } else {
    spans.push_back(
        {source_text(shown), shown.kind == Kind::source ? Style::source : Style::faint});
  }
  return spans;
}

}  // namespace perfhost::terminal
